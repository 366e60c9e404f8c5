"""The index policy that both papers' algorithms share, and its speed-up."""
