"""Several open questions as one column of texts: a respondent's row becomes one row for each question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foto.table.header import plain_name


@dataclass(frozen=True)
class Wave:
    """The respondents of one input table."""

    respondents: int
    questions: tuple[str, ...]
    """The columns that held the answers."""


@dataclass(frozen=True)
class Questions:
    """A respondent's rows follow each other, in the order of the questions. A blank answer has a row too."""

    column: str
    """The column that names each row's question."""
    text_column: str
    header: tuple[str, ...]
    """The input's columns, in their order."""
    waves: tuple[Wave, ...]

    @classmethod
    def of(cls, header: Sequence[str], questions: Sequence[str], respondents: int) -> "Questions":
        column, text_column = (_unused(name, header) for name in ("question", "answer"))
        return cls(column, text_column, tuple(header), (Wave(respondents, tuple(questions)),))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for wave in self.waves for name in wave.questions))

    def respondent_of_row(self) -> np.ndarray:
        sizes = np.repeat([len(wave.questions) for wave in self.waves], [wave.respondents for wave in self.waves])
        return np.repeat(np.arange(len(sizes)), sizes)

    def question_of_row(self) -> np.ndarray:
        """Indices into `names`."""
        return np.concatenate([np.tile([*map(self.names.index, w.questions)], w.respondents) for w in self.waves])

    def stacked(self, table: pd.DataFrame) -> pd.DataFrame:
        """Of the input, or of a piece of it."""
        names, size = list(self.waves[0].questions), len(table)
        rows, asked = np.divmod(np.arange(size * len(names)), len(names))
        answers = pd.concat([table[name].astype("str") for name in names]).array.take(asked * size + rows)
        long = table.drop(columns=names).iloc[rows]
        long = long.reset_index(drop=True) if table.index.equals(pd.RangeIndex(size)) else long
        return long.assign(**{self.column: pd.array(names, "str").take(asked), self.text_column: answers})

    def followed_by(self, other: "Questions") -> "Questions":
        return replace(self, header=tuple(dict.fromkeys(self.header + other.header)), waves=self.waves + other.waves)


def _unused(name: str, header: Sequence[str]) -> str:
    return _unused(f"open_{name}", header) if name in map(plain_name, header) else name
