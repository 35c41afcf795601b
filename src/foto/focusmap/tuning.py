"""The hand-set numbers of reading, sampling and placing. The layout and the clustering have their own."""

from typing import Final

HITS: Final = 200  # keyword hits that are enough to learn an aspect from
KEYWORD_HITS: Final = 20  # hits that are enough to show what one keyword means
SCARCE_HITS: Final = 50  # with fewer, the texts near the keyword's own vector are needed too
AROUND_HITS: Final = 500  # nearest texts that are all taken; ever fewer beyond, so that there is no sudden edge
AROUND_PHRASE: Final = 100  # the same around one phrase, whose vector is a poorer guide than the hits
MOST_PHRASES: Final = 8  # each costs a product with every row
FEWEST_FOUND: Final = 5  # with fewer matches, the keywords do not show what an aspect means
LINKED_BACK: Final = 5  # so many of an extra text's neighbours may take it as theirs
EXTRA_TERMS: Final = 2000  # room in the vocabulary for the extra texts' own words
WITHIN_REACH: Final = 0.02  # the largest share of all rows that look for neighbours among the extra texts, for speed
SCREEN_DEVIATIONS: Final = 5.0  # of the estimates' errors; a row so far below the cut-off is not scored in full
LEAST_MARGIN: Final = 3.5  # the same in log-odds, since the errors are largest among the few texts near an aspect
FEWEST_SCREENED: Final = 1000  # sampled texts without a keyword; fewer do not show those errors
MOSTLY_EXTRA: Final = 0.2  # with this share of extra texts in its kinds, the sample alone misplaces an aspect's rows
GUIDES: Final = 10  # texts of the right topic beside which a stray is placed
MOST_SEARCHED: Final = 4000  # bounds an exact search among an aspect's or a theme's texts
MOST_CHANGED: Final = 0.1  # of all matches, before the map is laid out and divided into topics anew
SAME_TOPIC: Final = 0.75  # sharing this much with an earlier topic, one keeps its id and name
SAME_WORDS: Final = 0.95  # and from here on its words, so that they do not flicker
EXTENSION_TERMS: Final = 8  # as many added words as a reader takes in

UNLOADING_FROM: Final = 20_000  # rows, whose map needs the memory that the second encoder holds
TUTORING_SHARE: Final = 0.05  # of the rows: so many passages correct the fast encoder, at a twentieth of the cost
TUTORING_PASSAGES: Final = 1200, 4000  # with fewer, most of a trade's words are unseen; the solve is cubic
