"""Checks that need no random run: identities, exact cases and properties."""
