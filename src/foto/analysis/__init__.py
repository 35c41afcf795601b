"""The result of a fit, its tables, and the user's edits."""
