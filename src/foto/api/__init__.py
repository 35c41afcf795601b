"""The public classes: a thin layer above all the stages."""
