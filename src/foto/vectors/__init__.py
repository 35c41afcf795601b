"""Vectors that carry meaning, and the search among them."""
