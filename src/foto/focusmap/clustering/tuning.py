"""The clustering's hand-set numbers."""

from typing import Final

MOST_CELLS: Final = 300  # leaves of the tree, whose merging takes their number cubed
CELL_TEXTS: Final = 8  # a smaller cell has too few links to be merged by them
RESOLUTION: Final = 1.25  # of modularity, which at 1 runs small subjects together
NEARNESS: Final = 0.05  # groups that touch on the map count as linked this much, so that islands merge too
TINY: Final = 0.002  # a group below this share merges early: a few copies of one template are no topic
SIZE_PENALTY: Final = 0.75  # merging goes by links / (volume · volume)^this; at 1, groups come out too even
REFINING_ROUNDS: Final = 6  # of moving single texts to the group that their links lead to
REPEAT_COSINE: Final = 0.7  # subjects this alike only repeat each other
MOST_THEMES: Final = 8  # as many as colours can tell apart
MOST_KINDS: Final = 7  # as many as a reader keeps in mind
FEWEST_IN_KIND: Final = 5  # fewer are strays, and would take another subject's texts by nearness
KIND_SMOOTHING: Final = 4  # rounds over the neighbours, so that a kind lies in one piece
DETAIL: Final = 10  # with a fixed number of topics, kinds may cost the other subjects one in so many
SURVIVAL: Final = 0.35  # a subject stays a topic while this share of its texts matches no aspect
