"""The hand-set numbers by which topics are described, split and found to be new."""

from typing import Final

WORDS: Final = 15  # the papers' ten, and some to spare
NAMING_WORDS: Final = 10  # a name is made of a group's so many most telling words
NAMING_TOKENS: Final = 5000  # enough of a group's to see how it uses those
RECALL: Final = 2.0  # β² of the F-measure: a name must first be true of its texts, and only then of no others
NOUNISH: Final = 0.3  # the share of its uses as a noun from which a word may head a name
PERSON: Final = 0.25  # the share of its uses as a person's name from which it stands in none
PARTICLE: Final = 0.5  # the share of its uses before "up" or "out" from which the two are one word
NEAR: Final = 5  # within so many tokens, an adjective or a verb is said of a noun
SAID_OF: Final = 0.2  # in this share of its uses at least, with no other noun between
PASSIVE: Final = 0.3  # the share of its uses after "was" or "got" from which a participle can stand before a noun
FEWEST_USES: Final = 2  # one use may be a slip of the writer's, or of the tagger's
JOINED_NOUNS: Final = 4  # of a mixed group's nouns, two may be joined by "and"
APART: Final = 0.25  # unless more than this share of the rarer one's texts hold both
JOINED: Final = 0.7  # such a name always finds more texts, and says less
LEAST_FIT: Final = 0.12  # with a lower F-measure a name is true of too few texts
SHORTLIST: Final = 10  # phrases of a group that the encoder reads
CATALOGUED: Final = 4  # and names from the catalogue
LEAST_CUED: Final = 0.12  # the F-measure that their cues must reach
HELD: Final = 0.02  # a word that so many of its texts hold is a word of the group
UNSAID: Final = 0.5  # of that F-measure is lost if none of the name's words is
LEAST_NEARNESS: Final = 0.3  # and their cosine to the group; less, the better the cues fit
WORDING: Final = 0.5  # the weight of the F-measure beside that cosine
SPECIFIC: Final = 0.03  # two words say more than one
COMMON_ANSWER: Final = 0.05  # the share of a group that must give an answer for that to name it,
TYPICAL_ANSWER: Final = 0.3  # or else its mean cosine to the group's texts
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
