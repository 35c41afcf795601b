"""Ways to look at a result. None of them changes it."""
