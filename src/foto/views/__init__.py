"""Stage 7: ways to look at a result. None of them changes it."""
