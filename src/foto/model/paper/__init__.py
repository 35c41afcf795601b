"""FoTo, WTM and PLSV: one variational model with three ways to describe its topics."""
