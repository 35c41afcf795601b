"""Divides the texts into subjects, themes and kinds. Arrays in, arrays out."""
