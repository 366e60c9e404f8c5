"""Index policies that are stated as one sympy formula."""
