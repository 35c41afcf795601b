"""What a report says, as tables that the page and the workbook share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foto.analysis.result import Result
from foto.analysis.selection import values_of
from foto.aspects.definition import SENTIMENTS
from foto.findings.columns import Columns
from foto.findings.crosstab import MOST_COLUMNS, Crosstab, cross_table, uncovered
from foto.findings.differences import Differences, Finding, Mix, without_echoes
from foto.findings.drivers import Drivers
from foto.findings.grouping import Grouping, group_rows
from foto.findings.quotes import own_quotes
from foto.findings.series import series_of, sides_of
from foto.findings.shares import Shares, overall
from foto.text import one_line, percent
from foto.views.audit import reading
from foto.views.report.timeline import Timeline

LEADING, QUOTES, QUOTE_LENGTH, UNCOVERED = 5, 2, 180, 6
COVERED = 0.5
"""A topic is an aspect's once more than this share of its texts match it."""


@dataclass(frozen=True)
class Content:
    result: Result
    """The texts of the report's period."""
    timeline: Timeline
    by: Sequence[str]
    within: Sequence[str]
    drivers: Drivers | None

    @cached_property
    def of(self) -> str:
        return "aspects" if self.result.aspects else "topics"

    @property
    def has_sides(self) -> bool:
        return len(sides_of(self.result)) > 1

    def _differences(self, result: Result, columns: Columns, grouping: Grouping, side: str) -> Differences:
        within = [group_rows(values_of(result, name), result.answered) for name in self.within]
        within = [own for own in within if own.column != grouping.column]
        return Differences(Shares(result, series_of(result, self.of, side), grouping, within), columns)

    @cached_property
    def over_time(self) -> dict[str, Differences]:
        """By side: the same tables as those of `foto trends`."""
        line = self.timeline
        if line.grouping is None:
            return {}
        return {
            side: self._differences(line.history, line.columns, line.grouping, side) for side in sides_of(self.result)
        }

    @cached_property
    def _columns(self) -> Columns:
        line = self.timeline
        return (
            line.columns
            if line.history is self.result
            else Columns(self.result, self.drivers.score if self.drivers else None)
        )

    @cached_property
    def by_group(self) -> list[Differences]:
        groupings = (group_rows(values_of(self.result, name), self.result.answered) for name in self.by)
        return [self._differences(self.result, self._columns, grouping, "all") for grouping in groupings]

    @cached_property
    def crosstab(self) -> Crosstab | None:
        """A column with very many values is in the trends only."""
        groupings = [found.shares.grouping for found in self.by_group]
        groupings = [own for own in groupings if len(own.groups) * len(groupings) <= MOST_COLUMNS]
        return cross_table(self.result, groupings, self.of, self._columns) if groupings else None

    @cached_property
    def changes(self) -> list[Finding | Mix]:
        tables = (self.over_time[side] for side in ("negative", "all") if side in self.over_time)
        return without_echoes([*filter(self.timeline.concerns, own.findings), *own.mixes] for own in tables)

    @cached_property
    def fix_first(self) -> pd.DataFrame:
        return self._leading("negative" if self.has_sides else "all", -1)

    @cached_property
    def praise(self) -> pd.DataFrame:
        return (
            self._leading("positive" if self.has_sides else "all", 1)
            if self.has_sides or self.drivers
            else pd.DataFrame()
        )

    def _leading(self, side: str, gain: int) -> pd.DataFrame:
        """By their impact in that direction, or without a score by their share."""
        if not self.result.aspects:
            return pd.DataFrame()
        total = overall(self.result, series_of(self.result, "aspects", side))
        table = total.table()[["aspect", "side", "matches", "share", "check"]].rename(columns={"matches": "texts"})
        table = table.assign(
            share=total.observed[:, 0], checked_share=table["share"].where(table["check"] == "audited")
        )
        merit = table["share"]
        if self.drivers:
            table = table.merge(self.drivers.table.drop(columns=["texts", "share"]), on=["aspect", "side"], how="left")
            merit = gain * self.drivers.sign * table["impact"]
        # A parent would only repeat its children, and is too wide to act on.
        has_keywords = np.array([bool(aspect.keywords) for aspect in self.result.book])
        best = (
            merit[(merit > 0) & (table["texts"] > 0) & has_keywords]
            .sort_values(ascending=False, kind="stable")
            .index[:LEADING]
        )
        quotes, used = [], set[str]()
        for s in best:
            own = own_quotes(self.result, s, total.series[s].rows, QUOTES * LEADING)
            quotes.append(sorted(own, key=used.__contains__)[:QUOTES])
            used.update(quotes[-1])
        return table.loc[best].assign(
            trend=[self._trend(side, s) for s in best], before=[self._before(side, s) for s in best], quotes=quotes
        )

    def _before(self, side: str, s: int) -> str:
        """In a report of one period, the share in the period before. A change of mix would make that mislead."""
        found = self.over_time.get(side)
        if not found or any(mix.series == s for mix in found.mixes):
            return ""
        shares = found.shares
        own = np.unique(shares.grouping.of_row[self.result.answered])
        if len(own) > 1 or (last := own[0] - 1) < 0:
            return ""
        return f"{percent(shares.observed[s, last])} of {shares.texts[last]:,} in {shares.grouping.labels[last]}"

    def _trend(self, side: str, s: int) -> str:
        if not (found := self.over_time.get(side)):
            return ""
        labels = found.shares.grouping.labels
        for finding in (own for own in found.findings if own.series == s and self.timeline.concerns(own)):
            if not finding.groups:
                return "Rising" if finding.direction > 0 else "Falling"
            first, last = labels[finding.groups[0]], labels[finding.groups[-1]]
            if finding.lasting:
                since = "since" if found.shares.grouping.period else "in the"
                return f"{'Higher' if finding.direction > 0 else 'Lower'} {since} {first}"
            return f"{'Surge' if finding.direction > 0 else 'Dip'}: {' to '.join(dict.fromkeys([first, last]))}"
        return "No clear change" + ", like with like" * any(mix.series == s for mix in found.mixes)

    @cached_property
    def counts(self) -> pd.DataFrame:
        result, rows = self.result, []
        total = overall(result, series_of(result)) if result.aspects else None
        for s, aspect in enumerate(result.aspects):
            assert total
            audit, matches = aspect.audit or {}, int(total.matches[s, 0])
            # An audit's own count is of all texts, unweighted.
            count = audit.get("count", {}) if not result.part else {}
            unchecked = "the model's count, " + ("of which it is unsure" if aspect.unsure else "not checked")
            rows.append(
                {
                    "aspect": aspect.name,
                    "parent": aspect.definition.parent,
                    "count": round(count.get("estimate", matches)),
                    "share": total.share[s, 0],
                    "low": total.interval[0][s, 0],
                    "high": total.interval[1][s, 0],
                    "basis": f"checked on {audit['judged']:,} judged texts" if audit else unchecked,
                    "count_low": count.get("low"),
                    "count_high": count.get("high"),
                    "model_count": matches,
                    "model_share": total.observed[s, 0],
                    "base": int(total.texts[0]),
                    "keywords": list(aspect.definition.keywords),
                    "description": aspect.definition.description,
                    "read_as": reading(aspect) if result.sentiments is not None else "",
                    **result.sentiment_counts(s),
                    **{f"{key}_{end}": x for key in ("precision", "recall") for end, x in audit.get(key, {}).items()},
                }
            )
        return pd.DataFrame(rows)

    @cached_property
    def kinds(self) -> pd.DataFrame:
        """An aspect's rows add up to the model's count. No topic of another aspect is among them."""
        result, rows = self.result, []
        for s, aspect in ((s, own) for s, own in enumerate(result.book) if own.keywords):
            counts, rest = result.topic_matches[:, s], result.matches[:, s].copy()
            total = result.weights[rest].sum() or 1
            for z in np.argsort(-counts, kind="stable").tolist():
                topic = result.topics[z]
                if counts[z] and (
                    topic.aspect == aspect.name if topic.aspect else counts[z] > COVERED * result.topic_sizes[z]
                ):
                    members = np.flatnonzero(rest & (result.topic_index == z))
                    share, quotes = result.weights[members].sum() / total, own_quotes(result, s, members, QUOTES)
                    rows.append((aspect.name, topic.id, topic.name, counts[z], share, quotes))
                    rest[members] = False
            if rest.any():
                quotes = own_quotes(result, s, np.flatnonzero(rest), QUOTES)
                rows.append((aspect.name, None, "Others", rest.sum(), result.weights[rest].sum() / total, quotes))
        return pd.DataFrame(rows, columns=["aspect", "topic", "name", "texts", "share", "quotes"]).astype(
            {"topic": "Int64"}
        )

    @cached_property
    def without_aspect(self) -> np.ndarray:
        return uncovered(self.result).rows

    @cached_property
    def uncovered(self) -> pd.DataFrame:
        """Topics, counted and quoted by their texts that match nothing. Those with the most complaints come first."""
        result, rows = self.result, list[tuple]()
        topic_of = result.topic_index[self.without_aspect]
        negative = (
            np.zeros(len(result.chosen), bool)
            if result.overall is None
            else result.overall == SENTIMENTS.index("negative")
        )
        sizes, complaints = (
            np.bincount(topic_of + 1, own, len(result.topics) + 1)[1:].astype(int)
            for own in (None, negative[self.without_aspect])
        )
        free = [
            z
            for z in np.lexsort((-sizes, -complaints * bool(result.aspects)))
            if sizes[z] > COVERED * result.topic_sizes[z]
        ]
        for z in free[:UNCOVERED]:
            topic, members = result.topics[z], self.without_aspect[topic_of == z]
            typical = [row for row in topic.examples if not result.matches[row].any()]
            quotes = [
                one_line(own, QUOTE_LENGTH) for own in result.distinct_passages([*typical, *members[:50]], None, QUOTES)
            ]
            rows.append(
                (topic.id, topic.name, sizes[z], result.share_of(members), complaints[z], list(topic.words[:8]), quotes)
            )
        if result.aspects and len(rest := self.without_aspect[~np.isin(topic_of, free[:UNCOVERED])]):
            passages = result.distinct_passages(rest[np.argsort(~negative[rest], kind="stable")][:50], None, QUOTES)
            quotes = [one_line(own, QUOTE_LENGTH) for own in passages]
            rows.append((None, "Others", len(rest), result.share_of(rest), negative[rest].sum(), [], quotes))
        table = pd.DataFrame(rows, columns=["topic", "name", "texts", "share", "negative", "words", "quotes"])
        table = table.astype({"topic": "Int64"})
        return table if self.has_sides else table.drop(columns="negative")

    @property
    def notes(self) -> list[str]:
        groupings = [found.shares.grouping for found in (*self.over_time.values(), *self.by_group)]
        notices = [grouping.notice for grouping in groupings if grouping.notice]
        return list(dict.fromkeys([*self.timeline.notes, *notices, *(self.drivers.notices if self.drivers else [])]))
