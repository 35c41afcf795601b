"""The layout's hand-set numbers. docs/focusmap.md has the loss that the weights belong to."""

from typing import Final

PULL: Final = 0.3  # reaches the matches that lie too far away for Eq. 3 to move
ORDER: Final = 10.0  # Eq. 3, whose gradient is small beside the neighbours'
MIXTURE: Final = 0.06  # just enough to move a text off a topic's border
KIND_MIXTURE: Final = 0.2  # more for the matches, whose kinds the pull would run together
ANCHOR: Final = 0.3  # keeps the map recognisable from one question to the next
ROOM: Final = 6.0  # within this squared distance neighbours hardly attract, so that groups do not shrink to dots
SHARPNESS: Final = 0.25  # Eq. 2 is trained in a smaller unit than it is read in, to move only texts at a border
EARLY_EXAGGERATION: Final = 4.0  # as in t-SNE: groups form before they spread
BASE_STEPS: Final = 400  # as many as t-SNE usually needs
FAST_STEPS: Final = 160  # from a good start, enough for the groups to form
SETTLING: Final = 0.2  # this share of the steps again, to move the subjects apart
SETTLING_MARGIN: Final = 2.0  # with Eq. 2 this much softer than a question has it, so that little is left to move
FOCUS_STEPS: Final = 50  # few, since only some texts move and they start near their place
PIVOTS: Final = 4, 12  # each text is ranked against so many around the cut-off, in place of all pairs
ALL_PIVOTS: Final = 120  # shared among the aspects, so that a long code book costs no more than a short one
MOVES_FROM: Final = 0.1  # less relevant texts hold still, which makes a question quick
GRID: Final = {2: 128, 3: 32}  # cells along an axis for the repulsion, by dimensions; more would slow the FFT
SMALL_GRID: Final = 64  # enough for a flat map of few texts, whose width goes with the root of their number
SMALL_BELOW: Final = 1000
TOPIC_STEPS: Final = 20  # of Eq. 2's likelihood, which shifts a topic only a little from its mean
TOPIC_RATE: Final = 0.2  # small enough not to overshoot a border
TOPIC_TIE: Final = 0.03  # holds a topic near its mean where no border is in dispute
RIM: Final = 0.15  # of an aspect's radius: the width of the ring that takes the bystanders from inside it
MOST_LEAVING: Final = 0.3  # a topic that would lose more of its texts to a sibling keeps them all
