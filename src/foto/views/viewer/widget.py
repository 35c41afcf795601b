"""The viewer in a notebook."""

from collections.abc import Sequence

import anywidget
import pandas as pd
import traitlets

from foto.analysis.result import Result
from foto.analysis.tables import documents
from foto.views.viewer.packing import pack
from foto.views.viewer.page import BUNDLE, MOST_TEXTS
from foto.views.viewer.payload import Payload
from foto.views.viewer.score import Score


class MapWidget(anywidget.AnyWidget):
    """Shows the map. `selection` is what the user has selected in it."""

    _esm = (BUNDLE / "viewer.js").read_text("utf-8")
    _css = (BUNDLE / "viewer.css").read_text("utf-8")
    corpus = traitlets.Bytes().tag(sync=True)
    answer = traitlets.Bytes().tag(sync=True)
    selected: traitlets.List[int] = traitlets.List(default_value=None, allow_none=True).tag(sync=True)
    """The selected rows, in the list's order; None while nothing narrows the texts down."""

    def __init__(self, result: Result, columns: Sequence[str], unmasked: Result, score: Score | None = None) -> None:
        payload, self._result = Payload(result, columns, MOST_TEXTS, score), unmasked
        super().__init__(corpus=pack(payload.corpus(result), 3), answer=pack(payload.answer(result), 3), selected=None)

    def __repr__(self) -> str:
        """The default would print the whole data into the notebook."""
        return f"<foto map of {len(self._result.corpus):,} texts>"

    @property
    def selection(self) -> pd.DataFrame:
        """The selected rows of `answers()`, with all their columns."""
        table = documents(self._result)
        return table if self.selected is None else table.iloc[self.selected]
