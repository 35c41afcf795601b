"""From texts to words, phrases and their counts."""
