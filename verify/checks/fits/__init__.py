"""Fits of an exponent."""
