"""FocusMap on a corpus in shards: the map is fitted on a sample, and every other row is placed and scored."""
