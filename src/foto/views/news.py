"""What the last appended texts hold, and how that differs from the earlier ones."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from rich.console import Group, RenderableType
from rich.text import Text

from foto.analysis.result import Result
from foto.findings import wording
from foto.findings.columns import Columns
from foto.findings.differences import Differences, without_echoes
from foto.findings.grouping import new_against_earlier
from foto.findings.quotes import own_quotes
from foto.findings.series import series_of, sides_of
from foto.findings.shares import Shares
from foto.text import counted, one_line, percent
from foto.views.tabulation import grid

MOST_TOPICS = 10


def news(result: Result, examples: int) -> RenderableType:
    first = result.batches[-1] if result.batches else 0
    return Group(*(_comparison(result, first, examples) if first else []), *_strangers(result, first, examples))


def _comparison(result: Result, first: int, examples: int) -> Iterator[RenderableType]:
    grouping, of = new_against_earlier(result.answered, first), "aspects" if result.aspects else "topics"
    shares, earlier = Shares(result, series_of(result, of), grouping), result.batch_of_row == len(result.batches) - 1
    weights = f", weighted by {result.weight}" * bool(result.weight)
    yield Text(
        one_line(f"{counted(shares.texts[1], 'new answer')}, against {shares.texts[0]:,} earlier{weights}"), "bold"
    )
    if not shares.weight.all():
        return
    order = np.argsort(-shares.matches[:, 1], kind="stable")[: None if result.aspects else MOST_TOPICS].tolist()
    columns = {"new texts": [f"{n:,}" for n in shares.matches[:, 1]]}
    if "negative" in sides_of(result):
        columns["complaints"] = [f"{(own.rows >= first).sum():,}" for own in series_of(result, of, "negative")]
    columns["share of new"] = list(map(percent, shares.share[:, 1]))
    if len(result.batches) > 1 and (last := result.weights[earlier].sum()):
        before = (result.weights[own.rows[earlier[own.rows]]].sum() / last for own in shares.series)
        columns[f"of the {(result.answered & earlier).sum():,} before"] = list(map(percent, before))
    columns["of all earlier"] = list(map(percent, shares.share[:, 0]))
    rows = [[one_line(shares.series[s].name, 36), *(own[s] for own in columns.values())] for s in order]
    others, sides = Columns(result), [side for side in sides_of(result) if side != "positive"]
    found = [Differences(Shares(result, series_of(result, of, side), grouping), others) for side in reversed(sides)]
    sentences = [one_line(own.text) for own in without_echoes([own.verdicts for own in found])] or [wording.NOTHING]
    yield from map(Text, [*grid([["", *columns], *rows]), "", *sentences])
    yield Text(wording.errors(shares), "dim")
    for s in order if result.aspects and examples else []:
        own = shares.series[s]
        for number, quote in enumerate(own_quotes(result, s, own.rows[own.rows >= first], examples)):
            yield from [Text(""), Text(one_line(f"New on {own.name}"), "bold cyan")] * (not number)
            yield Text(f"  “{quote}”")
    yield ""


def _strangers(result: Result, first: int, examples: int) -> Iterator[RenderableType]:
    if not result.novelty:
        return
    novelty = result.novelty
    sizes = Counter(theme for row, theme in zip(novelty.rows, novelty.theme_of, strict=True) if row >= first)
    if not sizes:
        yield "All new texts fit the map."
        return
    themes = [theme for theme in novelty.themes if sizes[theme.id]]
    formed = f"{counted(len(themes), 'new topic')} among them" if themes else "they form no new topic"
    yield Text(f"New texts that fit nothing on the map: {sizes.total():,} (the column fits_nothing); {formed}.")
    for theme in themes:
        yield Text.assemble(
            (one_line(f"new topic {theme.id}: {theme.name}"), "bold cyan"), f": {sizes[theme.id]:,} texts"
        )
        yield Text(f"  {one_line(', '.join(theme.words[:10]))}", "dim")
        yield from (Text(f"  “{one_line(result.own_texts[row], 200)}”") for row in theme.examples[:examples])
