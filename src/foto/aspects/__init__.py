"""Stage 4: what the user cares about, and how relevant each text is to it."""
