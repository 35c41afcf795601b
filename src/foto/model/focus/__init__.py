"""FocusMap: a position for every text, from its neighbours, its topic and its relevance."""
