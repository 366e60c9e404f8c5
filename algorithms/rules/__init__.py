"""Per-round rules: what the stated formulas allow a policy to do, given its own history."""
