"""From a corpus to a result with FocusMap."""
