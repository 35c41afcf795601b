"""The hand-set numbers by which topics are described, split and found to be new."""

from typing import Final

WORDS: Final = 15  # the papers' ten, and some to spare
NAME_TERMS: Final = 3  # as many as fit on a map
EXAMPLES: Final = 5  # enough to see what a topic holds
PHRASE_SHARE: Final = 0.6  # a phrase stands for one of its words once it carries this share of the word's weight
OWNERSHIP: Final = 1.4  # a term counts by (its uses in the group / all its uses)^this: shared ones describe nothing
RARE: Final = 3.0  # added to all its uses there, since a few uses prove little
SHORT: Final = 8  # a text with more terms counts for less in each, or it would drown the others
LONE_CHARACTER: Final = 0.1  # a one-character term in Chinese is mostly a piece of a name
KMEANS_SAMPLE: Final = 5000  # enough to place the centres
KMEANS_ROUNDS: Final = 20  # from a random start, the centres hardly move after so many
KNOWN_SAMPLE: Final = 2000  # known texts that show what is usual
NOVELTY_NEIGHBOURS: Final = 30  # the widest circle in which a crowd of new texts is sought
NOVELTY_LINKS: Final = 15  # only nearer neighbours join a theme, or two themes would run together
CLOSEST: Final = 3  # likeness is the mean of so many cosines, since one may be an accident
FEWEST_IN_THEME: Final = 5  # fewer texts are no theme
OUTLYING: Final = 0.01  # a text fits nothing if it is farther from the known texts than all but this share of them
FALSE_ALARM: Final = 0.1  # the share of ordinary batches in which chance may crowd a text with new neighbours
NOVELTY_GAP: Final = 0.04  # a theme is this much less like the known texts than usual, unlike a surge in a topic
