"""The hand-set numbers by which aspects are proposed."""

from typing import Final

MOST_ASPECTS: Final = 30  # as many as a person will read
MOST_PARENTS: Final = 8
PASSAGES_PER_CLUSTER: Final = 25  # a small corpus gets fewer clusters, so that each has enough to be told by
FEWEST_CLUSTERS: Final = 12
MOST_CLUSTERS: Final = 60  # more than will be kept, so that a small, sharp subject gets a centre of its own
MOST_PASSAGES: Final = 30_000  # enough to find a subject in one text of 500
ROUNDS: Final = 2
RUNS: Final = 8  # of k-means, each on other passages
RUN_PASSAGES: Final = 5000
SAME_CENTRE: Final = 0.7  # centres with this cosine are one subject
RECURRING: Final = 0.35  # the share of runs that must find a subject
BELONGING: Final = 0.25  # the cosine below which a passage is about none of them
KEYWORDS: Final = 5
KEYWORD_MERIT: Final = 0.15  # of the best keyword's; weaker ones widen an aspect more than they define it
NEAR_KEYWORD: Final = 0.6  # of the nearest word's cosine to the cluster; a farther one is there by accident
NAME_AS_KEYWORD: Final = 0.4  # the F-measure from which a cluster's name is its first keyword
BOUND: Final = 0.7  # the share of a word's uses in one phrase from which that is the keyword
LEAST_GAIN: Final = 0.015  # the share of a cluster that a further keyword must find
NEARLY_AS_GOOD: Final = 0.25  # a name of the catalogue that falls no further short still gives the parent
ALIKE: Final = 0.3  # with this cosine, two clusters of one name are one
LEAST_CLEAR: Final = 0.35  # of a good cluster's clearness; with less, one is a heap of leftovers
SIZE: Final = 0.5  # a cluster is worth its clearness times its size to this power
OF_NAMES: Final = 0.25  # the share of clusters of proper names from which those are what a corpus is about
FEWEST_MATCHES: Final = 3
LEAST_SHARE: Final = 0.0025  # of all passages; a smaller aspect is not worth a line of the book
FAITHFUL: Final = 0.62  # the matches' cosine to the cluster, in that of its members; with less they have strayed
REPEAT: Final = 0.55  # the F1 between their passages from which two aspects are one
TWINS: Final = 0.8  # and the cosine between those passages' means, from which no reader tells them apart
LENT_KEYWORDS: Final = 2
ALREADY_COVERED: Final = 0.5  # the share of its passages that the user's own aspects may have
CATALOGUE: Final = 0.15  # the head start of a usual name, which reads better than the texts' own words
LEAST_TELLING: Final = 0.8  # a name's cosine to its passages, in that of the book's usual name
AS_KEYWORDS: Final = 0.3  # the weight of its cosine to the keywords
JOINED: Final = 0.5  # an aspect is one subject, so two nouns with "and" count for little
SAME_PARENT: Final = 0.5  # added to the cosine of two aspects that the catalogue puts under one parent
RELATED: Final = 0.22  # the mean likeness down to which aspects share a parent
SIBLINGS: Final = 0.4  # the cosine to some sibling that keeps an aspect under a parent where it is not usual
PARENT_FIT: Final = 0.5  # the F-measure with which its name must find a family
CLAIM: Final = 0.5  # the attention from which a passage of a match is about the aspect
SHOWN_PASSAGES: Final = 10  # of each aspect, to a language model that names it
