"""Praise, complaint or neither: of a passage, a text, an aspect in a text, and a keyword."""
