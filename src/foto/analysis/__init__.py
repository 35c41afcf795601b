"""Stage 6: the result of a fit, its tables and its saved form."""
