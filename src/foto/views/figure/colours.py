"""Colours for the texts, from schemes that stay distinct under the common kinds of colour blindness."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba, to_rgba_array

from foto.analysis.result import Result
from foto.analysis.tables import document_blocks
from foto.table.text_column import find_column
from foto.table.values import read_values

# Paul Tol's "muted" scheme.
PALETTE = ["#332288", "#CC6677", "#44AA99", "#DDCC77", "#88CCEE", "#882255", "#117733", "#999933", "#AA4499"]
GREY = "#CFCFCF"
TONES = {"negative": "#C2182B", "neutral": "#8A8A8A", "positive": "#0072B2", "mixed": "#DDAA33"}


@dataclass(frozen=True)
class Colouring:
    colours: np.ndarray
    caption: str
    legend: dict[str, str] = field(default_factory=dict)
    scale: ScalarMappable | None = None
    is_date: bool = False


def colour_texts(result: Result, column: str | None, topic_points: np.ndarray) -> Colouring:
    if column in (None, "topic", "topic_name"):
        return Colouring(_unlike_neighbours(topic_points)[result.topic_index], "topic")
    name = find_column(next(document_blocks(result)), str(column))
    own = pd.concat([block[name].copy() for block in document_blocks(result)])
    # The blocks hold only the chosen rows.
    colouring = _by_cells(result, own, name)
    colours = np.zeros((len(result.chosen), 4))
    colours[result.chosen] = colouring.colours
    return replace(colouring, colours=colours)


def _by_cells(result: Result, own: pd.Series, name: str) -> Colouring:
    cells = own.astype("str").str.strip().replace("", None)
    if cells.nunique() > len(PALETTE) and (values := read_values(own, result.corpus.spelling)).kind != "category":
        parsed, is_date = values.parsed.to_numpy()[values.codes], values.kind == "date"
        return _continuous(dates.date2num(parsed) if is_date else parsed, name, is_date)
    if pd.api.types.is_bool_dtype(own):
        return _categories(cells, name, {"True": PALETTE[5], "False": GREY})
    if cells.notna().any() and cells.dropna().isin(list(TONES)).all():
        return _categories(cells, name, {tone: colour for tone, colour in TONES.items() if (cells == tone).any()})
    commonest = sorted(cells.value_counts().index[: len(PALETTE)])
    return _categories(cells, name, dict(zip(commonest, PALETTE, strict=False)))


def _categories(cells: pd.Series, name: str, legend: dict[str, str]) -> Colouring:
    colours = to_rgba_array([*legend.values(), GREY])[pd.Index(legend).get_indexer(cells)]
    if others := cells.nunique() - len(legend):
        legend = {**legend, f"{others} others": GREY} if others > 0 else legend
    elif cells.isna().any():
        legend = {**legend, "(blank)": GREY}
    return Colouring(colours, name, legend)


def _continuous(values: np.ndarray, name: str, is_date: bool) -> Colouring:
    scale = ScalarMappable(Normalize(np.nanmin(values), np.nanmax(values)), "viridis")
    colours = scale.to_rgba(values)
    colours[np.isnan(values)] = to_rgba(GREY)
    return Colouring(colours, name, scale=scale, is_date=is_date)


def _unlike_neighbours(points: np.ndarray) -> np.ndarray:
    """There are more topics than safe colours, so each takes the colour whose nearest bearer is farthest away."""
    nearest_bearer = np.full((len(points), len(PALETTE)), np.inf)
    chosen = []
    for point, distances in zip(points, nearest_bearer, strict=True):
        chosen.append(colour := int(distances.argmax()))
        nearest_bearer[:, colour] = np.minimum(nearest_bearer[:, colour], np.linalg.norm(points - point, axis=1))
    return to_rgba_array(PALETTE)[chosen]
