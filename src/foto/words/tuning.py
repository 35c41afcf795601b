"""The hand-set numbers by which foto tells the writer's own words from the rest."""

LONGEST_NON_ANSWER = 80
"""In characters. "There is nothing else that I can think of at the moment, thank you" has 66."""
MISSPELT_FROM = 7
"""In a shorter word, one wrong letter often gives another word."""
FOREIGN_FROM = 4
"""A non-answer of another language than the corpus's needs so many letters: "RAS" and "nix" may be names."""

LONGEST_SIGNATURE = 500
"""In characters after the sign-off."""

STUDIED_TEXTS, STUDIED_CHARACTERS = 20_000, 4_000_000
"""Recurring passages are looked for in so much of a corpus. One that is in 1 text of 2,000 is then found."""
FEWEST_COMPANIONS = 5
"""A passage recurs if it stands beside so many different texts, each so many times rarer than itself."""
MOSTLY = 0.8
"""What holds for a template holds for most of its copies only, since people delete and add lines."""
OFTEN_ALONE = 1 / 3
"""Prose that is the whole text in this share of its rows is an answer that people give."""
RELATED = 0.1
"""The mean cosine of a passage's companions, above that of any two texts, at which they share a subject."""
ELSEWHERE = 0.05
"""A pair of words is the passage's own if all other texts hold it less than this, for each copy of the passage."""
UNLIKELY = 8
"""So many words in pairs of its own make a passage one that people do not write alike by chance."""
CERTAIN = 20
"""With so many, it is a template even beside texts of one subject, as a department's disclaimer is."""
OWN_LINE, PER_LINE, UNENDED = 1, 3, 3
"""What it counts for to have a line of its own, a further line, and no full stop at the end, as signatures do."""
LABEL_SHARE, QUESTION_SHARE = 0.02, 0.2
"""Within a line, a colon or a question mark makes a form's label only of words that so many texts hold."""
COVER_SHARE = 0.2
"""The same words above a mail's header in this share of all texts come from the program that sent them."""
SOUGHT, SOUGHT_WORDS = 50, 5
"""The commonest passages of so many words are also found where lines are wrapped anew or a full stop is missing."""
SHOWN_WORDS, SHOWN_WIDTH, MOST_SHOWN = 7, 48, 3
"""Notices end up in reports, so they give only the start of a few passages."""
LOOKED_AT = 1000
"""Non-answers, of which a notice gives the commonest."""
