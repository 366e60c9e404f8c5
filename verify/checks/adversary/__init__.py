"""The search for a counterexample to a regret bound. docs/adversary.md has the arguments."""
