"""Ways to try to break a claim. They know no paper; `papers` supplies the statements."""
