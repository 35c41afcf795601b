"""The words of answer scales, and how favourable each is."""

import re

from foto.table.values import MISSING

NO_ANSWER = re.compile(
    MISSING
    + r"|(i )?(don.?t|do not|can.?t|cannot) (know|say|remember).*|not (sure|applicable|answered|stated|rated|asked)"
    r"|unsure|dk|(prefer|rather) not.*|no (answer|opinion|response|rating)|refused|skipped|missing|does.?n.?t apply"
    r"|wei(ß|ss) nicht|keine angabe|k\. ?a\.|(je )?ne sai[st] pas|nsp|no s[ée]|no sabe.*|ns/nc"
)
YES, NO = r"y|yes|true|ja|oui|s[ií]|sim|👍|thumbs up", r"n|no|false|nein|nee|non|não|👎|thumbs down"
_PLAIN = {
    3: "excellent|outstanding|exceptional|amazing|ausgezeichnet|hervorragend|excelente",
    2: "great|always|definitely",
    1: "good|satisfied|happy|likely|agree|easy|helpful|useful|positive|pleased|well|promoter|often|usually|probably"
    "|gut|zufrieden|wahrscheinlich|bon(ne)?|bien|satisfaite?|buen[oa]|satisfech[oa]",
    0: "neutral|average|fair|ok(ay)?|acceptable|adequate|satisfactory|undecided|passive|sometimes|maybe|mixed"
    "|mittel(mäßig)?|befriedigend|teils.teils|moyen(ne)?|neutre|regular",
    -1: "poor(ly)?|bad|dissatisfied|unsatisfied|unsatisfactory|unhappy|unlikely|disagree|difficult|hard|unhelpful"
    "|negative|detractor|rarely|schlecht|unzufrieden|unwahrscheinlich|mauvaise?|insatisfaite?|mal[oa]?|insatisfech[oa]",
    -2: "never",
    -3: "terrible|awful|horrible|unacceptable|p[ée]sim[oa]",
}
_DEGREES = {
    "extremely|completely|totally|äußerst": 2.5,
    "very|strongly|highly|sehr|tr[eè]s|muy": 2,
    "quite|fairly|mostly|ziemlich|assez|bastante": 0.75,
    "somewhat|moderately|rather|tend to|above|eher|plutôt|algo": 0.5,
    "slightly|a little": 0.25,
    "not (so|very|too)|weniger|peu|poco": -0.5,
    "not|nicht|pas|below": -1,
    "not at all|(gar|überhaupt) nicht|pas du tout|nada": -2,
}


def favour(label: str) -> float | None:
    """Above 0 for a favourable answer, such as "Very good"; None for words that are on no known scale."""
    label = " ".join(label.casefold().strip(" .!").split())
    if re.match(r"neither\b|weder\b|ni\b.*\bni\b", label):
        return 0
    if re.fullmatch(f"{YES}|{NO}", label):
        return 1 if re.fullmatch(YES, label) else -1
    if side := {"above average": 0.5, "below average": -0.5, "probably not": -1, "definitely not": -2}.get(label):
        return side
    for degree, factor in [("", 1), *_DEGREES.items()]:
        for value, words in _PLAIN.items():
            if re.fullmatch(f"({degree}) ?({words})", label):
                return factor * value
    return None
