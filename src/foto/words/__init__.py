"""Stage 2: from texts to words, phrases and their counts."""
