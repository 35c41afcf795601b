"""The papers' measures of a result."""
