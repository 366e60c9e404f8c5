"""Policies that draw lots. Their rules, in `rules/`, are written apart from this code."""
