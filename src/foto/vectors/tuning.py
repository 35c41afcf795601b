"""The hand-set numbers of the neighbour graph and its search."""

from typing import Final

NEIGHBOURS: Final = 30  # t-SNE's usual perplexity; a small corpus gets fewer
FAST_NEIGHBOURS: Final = 20  # the layout's time grows with them
FAST_AXES: Final = 160  # principal axes that the fast setting searches in
CANDIDATES: Final = 100  # nearest texts by meaning, among which shared words then decide
LEXICAL_WEIGHT: Final = 0.2  # of those words, which know names that the encoder does not
FOREIGN_LEXICAL_WEIGHT: Final = 0.35  # the multilingual encoder knows each language less well
EXACT_UP_TO: Final = 20_000  # here exact search takes about as long as building and asking an index
CELL_TEXTS: Final = 200  # in a cell of the index among fitted texts
PROBES: Final = 64  # cells searched there; docs/sizing.md has the recall
LOOKUP_CELL_TEXTS: Final = 50  # smaller cells for placed texts, which are many more
LOOKUP_PROBES: Final = 96  # cells searched there
FAST_LOOKUP_PROBES: Final = 32  # for the fast setting's fewer neighbours: 87% of the nearest in place of 94%
