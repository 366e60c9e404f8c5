"""The truth that a learner is not told: reward laws, gaps, and quantities of the graph."""
