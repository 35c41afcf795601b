"""Relevance's hand-set numbers. After a change in the first group, the calibrator must be trained again."""

from typing import Final

KNOWN_TERMS: Final = 3000  # the commonest terms get vectors of their own; each costs as much as a short text
RIDGE: Final = 3.0  # in mean variances; with less, a discriminant follows the wording of its few seeds
SEED_POWER: Final = 5.0  # seeds weigh their probability to this power, or many faint texts would outvote a few clear
ATTENTION: Final = 6.0  # how fast a passage's weight falls as it scores below its text's best
LEXICAL: Final = 0.5  # words beside meaning, in standard deviations; they carry names that the encoder does not know
HIT_BONUS: Final = 0.15  # of the seeds' lead, so that a keyword speaks for its text's neighbours too
SMOOTHING: Final = 0.9  # the neighbours' say in each round
SMOOTHING_ROUNDS: Final = 8  # enough to cross a subject
FEEDBACK: Final = 0.8  # the say of the texts found; near 1, an aspect slides into a larger subject beside it
USUAL_CUT: Final = 0.6  # the level at which a subject tends to end
CUT_SHARPNESS: Final = 30.0  # cuts are averaged by a softmax of cohesion, since the best alone would jump
DOUBT: Final = 5.0  # taken from the log-odds of a passage with a struck word

COHESIVE: Final = 0.775  # from here on an aspect is a subject of its own, whose edge the graph shows best
MOST_EXCESS: Final = 0.55  # log of the graph's count over the calibrator's; with more, it found another subject
HELD: Final = 0.3  # the share of the hits in it, beyond chance; with less, the word turns up anywhere
LINKED: Final = 0.2  # links between the hits and the rest, for each text; with fewer, the rest is another subject
STRAY_DOUBT: Final = 2.0  # in log-odds, for the texts of such another subject
GRAPH_SAY: Final = 0.9  # the graph's share in the log-odds of such a subject
GRAPH_SLOPE: Final = 14.0  # its log-odds for each level above its cut
GRAPH_MARGIN: Final = 0.09  # a subject's rim has few links inward, so its cohesion peaks a little early
PHRASES_LEAN: Final = 1.0  # in log-odds: one phrase names a part, but several unlike ones stand for a whole theme
TERM_LEAN: Final = 0.5  # a common phrase has common variants too, which the calibrator takes for other things
HALF_DOUBT: Final = 1.75  # in log-odds, for a gift card when the aspect is "stolen card"
FOREIGN_LEAN: Final = -0.7  # the calibrator saw only English, in which an encoder finds likeness less readily
SIDED_LEAN: Final = 1.0  # the side then sifts the matches, so the subject can be drawn wider
CONTESTED: Final = 0.1  # the share on the other side from which a side sifts at all
UNSURE_BELOW: Final = 0.7  # an expected F1 under that of a second coder

USUAL_HIT_RATE: Final = 0.008  # about the lowest that the calibrators saw beside dozens of hits
TELLING_HITS: Final = 6, 16  # from none to full trust in their rate; with fewer, the writers may use another word
MOST_RARITY: Final = 2.0  # in log-odds; more would leave nothing but the hits
FULL_DRIFT: Final = 0.1  # a rival term's lead in cosine, from which hardly any match by meaning is right
MOST_PER_HIT: Final = 15, 40  # matches for each hit: a broad field may have the first, and none the second
DRIFT_DOUBT: Final = 1.5  # times the rarity, taken from the log-odds of those matches

SUREST: Final = 10.0  # the untaught log-odds level off here
LEAST_HIT: Final = 0.7  # those of a matching hit start no lower, or one mark would tip all that barely match
SHIFT: Final = 0.7  # the prior deviation of the cut-off,
SLOPE: Final = 0.4  # of the trust in the ranking,
KEYWORD: Final = 1.5  # of the trust in a keyword,
DIRECTION: Final = 2.2  # of any direction of meaning,
WORDS: Final = 2.0  # of any direction of wording, which tells apart what one theme's vectors do not,
NEARBY: Final = 1.5  # and of the texts around one example
NEARBY_REACH: Final = 0.2  # the fall in cosine over which that weighs 1/e as much
HALF_TRUST: Final = 15  # examples that give the first four half their say; one alone may be a slip
TAUGHT_ATTENTION: Final = 0.5  # softer than for a quote, since the coder may have meant another passage
TAUGHT_LEAN: Final = 0.8  # in log-odds: F1 and the count are best with the cut-off a little under even odds
ERRORS_ALLOWED: Final = 1.5  # times the errors that the model expects; examples with more were picked for being wrong
EXCUSED: Final = 0.05  # errors for each example that agrees with the model, even where that finds next to nothing
LEAST_ERROR_RATE: Final = 0.02  # nobody reads more than fifty texts to find one error
MOST_PASSED_OVER: Final = 300  # on each side of the cut-off; beyond that, each stands for several
MOST_EXAMPLES: Final = 2000  # each Newton step takes their number cubed
NEWTON_STEPS: Final = 30  # far more than it takes
