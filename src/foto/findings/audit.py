"""Checks an aspect's count against the user's own judgements of a sample."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from foto.analysis.result import FoundAspect, Result
from foto.aspects.definition import Aspect
from foto.errors import InputError, require_whole
from foto.findings import survey
from foto.words.index import among

USUAL_SAMPLE, FEWEST_JUDGEMENTS, LARGEST_SAMPLE = 150, 10, 20_000
MEANING = "name", "keywords", "exclude", "description", "side"
"""The fields that say what an aspect is, and so what a judgement was of."""
Verdict = bool | str | None
"""A sentiment means yes. None is a blank."""
Judgements = Mapping[int, Verdict]
"""By row."""


@dataclass(frozen=True)
class Sample:
    aspect: int
    id: str
    """Size, seed and a hash of what was drawn: enough to draw it again, and to know another analysis's sheet."""
    rows: np.ndarray
    plan: survey.Design
    taught: int | None = None
    """How many texts it left out as marked relevant, if marks may have changed since."""


def untaught_rows(result: Result, s: int) -> np.ndarray:
    """Without the blank texts, and those that the aspect was taught with."""
    asked = result.aspects[s].definition
    return np.flatnonzero(~result.blank & ~among(result.corpus.texts, [*asked.like, *asked.unlike]))


def _ranked(result: Result, s: int) -> np.ndarray:
    if not len(rows := untaught_rows(result, s)):
        raise InputError(f"No text is left to judge for '{result.aspects[s].name}'.")
    keys = [-result.relevance[:, s], ~result.matches[:, s]]
    if result.model != "focus":
        # Under Eq. 4 most texts tie at zero, and there nearness on the map still ranks them.
        keys.insert(0, np.linalg.norm(result.positions - result.aspect_positions[s], axis=1))
    return rows[np.lexsort([key[rows] for key in keys])]


def draw(result: Result, aspect: str, size: int, seed: int) -> Sample:
    require_whole("The size of the sample", size, FEWEST_JUDGEMENTS, LARGEST_SAMPLE)
    require_whole("The seed", seed, 0, 2**32 - 1)
    ranked = _ranked(result, s := result.aspect_named(aspect))
    plan = survey.design(len(ranked), int(result.matches[ranked, s].sum()), size, seed)
    drawn = ranked[plan.drawn]
    content = repr(
        (aspect, plan.bounds.tolist(), list(zip(drawn.tolist(), result.corpus.texts_at(drawn), strict=True)))
    )
    return Sample(s, f"s{size}-{seed}-{hashlib.sha256(content.encode()).hexdigest()[:10]}", drawn, plan)


def redraw(result: Result, aspect: str, sheet: str | None, judgements: Judgements) -> Sample:
    """The sample that the judgements are of. Without a sheet's id, it is the one of that size and the default seed."""
    result.aspect_named(aspect)
    parts = re.fullmatch(r"s(\d{1,5})-(\d{1,10})-\w+", sheet or f"s{max(len(judgements), FEWEST_JUDGEMENTS)}-0-x")
    sample = draw(result, aspect, int(parts[1]), int(parts[2])) if parts else None
    if not sample or sheet not in (None, sample.id) or not set(judgements) <= set(sample.rows.tolist()):
        raise InputError(
            f"This sheet was not drawn for '{aspect}' of this analysis, or the aspect has changed since. "
            "Use the analysis that it came from, or draw a new sheet."
        )
    return sample


def judged(result: Result, sample: Sample, judgements: Judgements) -> Result:
    """The result with the estimates kept beside the aspect."""
    verdicts = np.array([v if v is None else bool(v) for v in map(judgements.get, sample.rows.tolist())], float)
    known = ~np.isnan(verdicts)
    if known.sum() < min(FEWEST_JUDGEMENTS, len(verdicts)):
        raise InputError(
            f"Only {known.sum()} of the {len(verdicts)} texts are judged, and an estimate needs at least "
            f"{FEWEST_JUDGEMENTS}. Fill in 'relevant' with yes or no."
        )
    found, missed = survey.relevant_counts(sample.plan, verdicts)
    aspect = result.aspects[sample.aspect]
    taught = _marked_relevant(result, aspect.definition) if sample.taught is None else sample.taught
    # With no match nothing is wrongly found, and with nothing relevant nothing is missed.
    precision = found / sample.plan.matches if sample.plan.matches else np.ones(1)
    audit = {
        "count": survey.interval(found + missed + taught),
        "precision": survey.interval(precision),
        "recall": survey.interval(np.where(found + missed > 0, found / (found + missed).clip(1), 1.0)),
        "matches": int(result.matches[:, sample.aspect].sum()),
        "judged": int(known.sum()),
        "blank": int((~known).sum()),
        "blank_rows": sorted(sample.rows[~known].tolist()),
    }
    return replace(result, aspects=[replace(a, audit=audit) if a is aspect else a for a in result.aspects])


def _marked_relevant(result: Result, aspect: Aspect) -> int:
    return int((among(result.corpus.texts, aspect.like) & ~among(result.corpus.texts, aspect.unlike)).sum())


def with_found(result: Result, s: int, **changes: Any) -> Result:
    return replace(result, aspects=[replace(a, **changes) if i == s else a for i, a in enumerate(result.aspects)])


def with_check(result: Result, aspect: str) -> Result:
    """With a sample to judge bit by bit. One that was begun stays: its strata are valid whatever is learned later."""
    found = result.aspects[s := result.aspect_named(aspect)]
    if found.check and found.check["rows"][0] in dict(found.judgements):
        return result
    sample = draw(result, aspect, USUAL_SAMPLE, 0)
    check = {
        "rows": sample.rows.tolist(),
        "bounds": sample.plan.bounds.tolist(),
        "matches": sample.plan.matches,
        "drawn": sample.plan.drawn.tolist(),
        "taught": _marked_relevant(result, found.definition),
        "basis": _basis(result, s),
    }
    return with_found(result, s, check=check)


def check_so_far(found: FoundAspect) -> dict[int, bool | None]:
    """Up to the first text that the user has not come to. The sample is in random order, so that part is one too."""
    known = dict(found.judgements)
    return {row: known[row] for row in takewhile(known.__contains__, found.check["rows"] if found.check else ())}


def with_estimate(result: Result, aspect: str) -> Result:
    """Of the check so far. If the aspect has learned since the draw, only its true count is known."""
    found = result.aspects[s := result.aspect_named(aspect)]
    if not (check := found.check):
        raise InputError(f"No check of '{aspect}' has been begun.")
    judgements = check_so_far(found)
    seen = len(judgements) if len(judgements) >= FEWEST_JUDGEMENTS else len(check["rows"])
    plan = survey.Design(np.array(check["bounds"]), check["matches"], np.array(check["drawn"])).first(seen)
    checked = judged(result, Sample(s, "", np.array(check["rows"][:seen]), plan, check["taught"]), judgements)
    if check["basis"] == _basis(result, s):
        return checked
    return with_found(checked, s, audit=_count_only(checked.aspects[s].audit or {}))


def _basis(result: Result, s: int) -> str:
    """Stands for what precision and recall are of."""
    asked = result.aspects[s].definition
    return hashlib.sha256(result.matches[:, s].tobytes() + ascii((asked.like, asked.unlike)).encode()).hexdigest()[:16]


def _count_only(audit: Mapping[str, Any]) -> dict[str, Any]:
    return {key: audit[key] for key in ("count", "judged", "blank")}


def checked_at_random(result: Result, codes: Mapping[str, Judgements]) -> tuple[Result, list[str]]:
    """Rows that were drawn at random serve every aspect: each sorts them into its own strata afterwards.

    Also gives a notice for each aspect that they cannot check.
    """
    notices = []
    for aspect, judgements in codes.items():
        ranked = _ranked(result, s := result.aspect_named(aspect))
        drawn = np.flatnonzero(np.isin(ranked, list(judgements)))
        coded = sum(judgements[row] is not None for row in ranked[drawn].tolist())
        if not coded or coded < min(FEWEST_JUDGEMENTS, len(ranked)):
            notices.append(f"A check of '{aspect}' needs {FEWEST_JUDGEMENTS} coded rows that it was not taught with.")
            continue
        plan = replace(survey.design(len(ranked), int(result.matches[ranked, s].sum()), len(drawn), 0), drawn=drawn)
        result = judged(result, Sample(s, "", ranked[drawn], plan), judgements)
    return result, notices


def means_the_same(before: Aspect, now: Aspect) -> bool:
    return all(getattr(before, field) == getattr(now, field) for field in MEANING)


def with_audits(result: Result, earlier: Result) -> Result:
    """Carries audits over a change of focus. A true count holds while the keywords do; accuracy, only while the
    matches do, and never once the aspect has been taught with more texts."""

    def carried(s: int, aspect: FoundAspect) -> FoundAspect:
        for then, old in enumerate(earlier.aspects):
            before, now, audit = old.definition, aspect.definition, old.audit
            if means_the_same(before, now) and {*old.inherited} == {*aspect.inherited}:
                taught_alike = (before.like, before.unlike) == (now.like, now.unlike)
                if audit and not (taught_alike and np.array_equal(result.matches[:, s], earlier.matches[:, then])):
                    audit = _count_only(audit)
                return replace(aspect, audit=audit, judgements=old.judgements, check=old.check, reviews=old.reviews)
        return aspect

    return replace(result, aspects=[carried(s, aspect) for s, aspect in enumerate(result.aspects)])
