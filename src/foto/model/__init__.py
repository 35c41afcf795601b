"""Stage 5: the numerical core. Arrays in, arrays out."""
