"""What each command does, as one typed call."""
