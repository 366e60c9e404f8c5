"""Results of our own, as formulas and as the steps of their proofs. See docs/proofs/."""
