"""From a file or a Python object to a table with one column of texts."""
