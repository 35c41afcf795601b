"""A position for every text, from its neighbours, its topic and its relevance. Arrays in, arrays out."""
