"""FocusMap. `pipeline` has its operations, and `focus` the steps that answer a question."""
