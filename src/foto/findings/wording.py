"""Findings as sentences. Each names its base, and only time rises and falls."""

from collections.abc import Sequence

import numpy as np

from foto.analysis.result import Result
from foto.errors import quoted
from foto.findings.shares import Shares, check_of
from foto.table.weights import effective_size, respondents_weights
from foto.text import counted, listed, percent

NOTHING = "No difference stands out from chance."


def base(result: Result) -> str:
    """Such as "400 answers where shop is north, weighted by w (effective size 300)"."""
    words = counted(result.answered.sum(), "answer")
    if result.corpus.questions:
        words += f" from {counted(len(np.unique(result.corpus.respondents[result.answered])), 'respondent')}"
    words = " ".join([words, *([result.part.words] if result.part else [])])
    if not result.weight:
        return words
    size = effective_size(result.weights.sum(), result.weights @ respondents_weights(result.corpus, result.weights))
    return f"{words}, weighted by {result.weight} (effective size {size:,.0f})"


def errors(shares: Shares) -> str:
    """What the intervals know of the model's errors."""
    meanings = {
        "audited": "Corrected for the model's errors by an audit, with wider intervals",
        "taught": "Taught but not audited, with intervals widened by the doubt that teaching left",
        "unchecked": "Not checked, so the intervals cover chance and not the model's errors",
    }
    names = {check: list(dict.fromkeys(s.name for s in shares.series if check_of(s) == check)) for check in meanings}
    if not (names["audited"] or names["taught"]):
        return "Nobody has checked these counts, so the intervals cover chance and not the model's errors."
    return " ".join(f"{meanings[check]}: {quoted(own, 6)}." for check, own in names.items() if own)


def difference(shares: Shares, s: int, groups: Sequence[int], direction: int) -> str:
    """`groups` stand apart from the others. Without any, there is a slope."""
    grouping, series = shares.grouping, shares.series[s]
    every = np.arange(grouping.ordered or len(grouping.groups))
    others, own = (np.setdiff1d(every, groups), np.array(groups)) if groups else _ends(shares)
    lasting = grouping.ordered and own[-1] == every[-1]
    if lasting and not grouping.is_time and direction < 0:
        own, others = others, own

    def share(part: np.ndarray, noun: str = "") -> str:
        texts = shares.texts[part].sum()
        return f"{percent(shares.pooled(s, part))} of {counted(texts, noun) if noun else f'{texts:,}'}"

    def span(part: np.ndarray) -> str:
        return " to ".join(dict.fromkeys([grouping.labels[part[0]], grouping.labels[part[-1]]]))

    plural, how = series.side == "negative", "more" if direction > 0 else "less"
    if lasting and grouping.is_time:
        claim = f"{'rose' if direction > 0 else 'fell'} from {share(others, 'answer')} ({span(others)}) "
        claim += f"to {share(own)} ({span(own)})"
    elif grouping.is_time:
        when = {"hour": "at", "day": "on", "week": "in the week of"}.get(grouping.period or "", "in")
        when = when if len(own) == 1 else "in the weeks of" if grouping.period == "week" else "from"
        claim = f"{'were' if plural else 'was'} {how} common {when} {span(own)}: {share(own, 'answer')}, "
        claim += f"against {share(others)} at other times"
    else:
        rest = f"where it is {span(others)}" if lasting else "elsewhere"
        claim = f"{'are' if plural else 'is'} {'more' if lasting else how} common where {grouping.column} is "
        claim += f"{span(own)}: {share(own, 'answer')}, against {share(others)} {rest}"
    like = f", like with like in {_names([own.column for own in shares.within])}" * bool(shares.within)
    return f"{series.subject} {claim}{like}{', weighted' * bool(shares.result.weight)}."


def _ends(shares: Shares) -> tuple[np.ndarray, np.ndarray]:
    """The groups that hold the first and the last third of the texts."""
    weight = shares.weight[: shares.grouping.ordered]
    early = min(int(np.searchsorted(weight.cumsum(), weight.sum() / 3)) + 1, len(weight) - 1)
    late = max(len(weight) - 1 - int(np.searchsorted(weight[::-1].cumsum(), weight.sum() / 3)), early)
    return np.arange(early), np.arange(late, len(weight))


def mix(shares: Shares, s: int, columns: Sequence[str], mostly: bool) -> str:
    """Names the columns, and none of their values."""
    across = "over time" if shares.grouping.is_time else f"by {shares.grouping.column}"
    return (
        f"{shares.series[s].subject}: the difference {across} {'comes' if mostly else 'may come'} from the mix of "
        f"{_names(columns)}. Like with like, it does not stand out from chance."
    )


def partly(columns: Sequence[str], left: float) -> str:
    return f" Like with like in {_names(columns)}, about {round(left, 1):.0%} of that difference is left."


def inseparable(columns: Sequence[str]) -> str:
    return f" The mix of {_names(columns)} goes with it too closely to tell the two apart." * bool(columns)


def _names(columns: Sequence[str]) -> str:
    return listed([f"'{column}'" for column in columns])
