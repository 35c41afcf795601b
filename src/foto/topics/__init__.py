"""Topics of any model: their tree of edits, their words and names, and what fits none of them."""
