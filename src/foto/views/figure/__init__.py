"""The static figure: the map, and beside it the relevance density."""
