"""The figure's two panels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array

from foto.analysis.result import Result
from foto.aspects.definition import SENTIMENTS
from foto.text import one_line
from foto.views.figure.camera import Camera
from foto.views.figure.colours import TONES
from foto.views.figure.density import density_at_texts, relevance_grid
from foto.views.figure.labels import Label, place_labels
from foto.views.figure.style import INK

HEAT = LinearSegmentedColormap.from_list("heat", ["white", *colormaps["YlOrBr"](np.linspace(0.15, 0.85, 8))])
TOPIC_MARKER: dict[str, Any] = {"marker": "o", "facecolor": "white", "edgecolor": INK, "linewidth": 1.0, "s": 34}
ASPECT_MARKER: dict[str, Any] = {"marker": "*", "facecolor": INK, "edgecolor": "white", "linewidth": 0.9, "s": 330}
ASPECT_STYLE = {
    "fontsize": 11.5,
    "fontweight": "bold",
    "color": "white",
    "bbox": {"boxstyle": "round,pad=0.22", "facecolor": INK, "edgecolor": "none"},
}


class Scene:
    """A result as the panels see it: its placed texts in drawing order, and the aspects to show."""

    def __init__(self, result: Result, aspects: Sequence[int], numbered: bool = True) -> None:
        self.result, self.numbered = result, numbered
        self.aspects = [s for s in aspects if np.isfinite(result.aspect_positions[s]).all()]
        self.topics = np.flatnonzero(result.topic_sizes)
        markers = np.vstack([result.topic_positions[self.topics], result.aspect_positions[self.aspects]])
        self.camera = Camera(result.positions[result.placed], markers)
        self.rows = np.flatnonzero(result.placed)[self.camera.far_to_near(result.positions[result.placed])]
        self.points = self.camera.project(result.positions[self.rows])
        self.dot_area = float(np.clip(700 / np.sqrt(len(self.rows) + 1), 0.6, 40))
        self.matching_share = result.topic_matches[:, self.aspects].max(axis=1, initial=0) / result.topic_sizes.clip(1)

    def tones(self, rows: np.ndarray) -> np.ndarray | str:
        """The colours of matches: that of a complaint or of praise where all that a text says here is on one side."""
        if self.result.sentiments is None:
            return INK
        sentiments, other = self.result.sentiments[rows][:, self.aspects], ~self.result.matches[rows][:, self.aspects]
        sides = [((sentiments == SENTIMENTS.index(side)) | other).all(axis=1) for side in ("negative", "positive")]
        return to_rgba_array([TONES["negative"], TONES["positive"], INK])[np.select(sides, [0, 1], 2)]

    def relevance(self) -> np.ndarray:
        """Each drawn text's highest relevance, scaled from 0 for an ordinary text to 1 for the best matches."""
        scores = []
        for s in self.aspects:
            relevance, matches = self.result.relevance[:, s], self.result.matches[:, s]
            low = np.quantile(relevance[~matches], 0.8) if not matches.all() else 0.0
            top = np.quantile(relevance[matches], 0.9) if matches.any() else low + 1
            scores.append(np.clip((relevance[self.rows] - low) / max(top - low, 1e-6), 0, 1))
        return np.max(scores, axis=0)


def draw_map(axes: Axes, scene: Scene, colours: np.ndarray) -> None:
    scene.camera.frame(axes)
    _dots(axes, scene.points, colours[scene.rows], scene.dot_area, alpha=0.6)
    sizes = scene.result.topic_sizes
    _annotate(axes, scene, sorted(scene.topics, key=lambda z: (scene.matching_share[z] < 0.2, -sizes[z])), False)


def draw_density(axes: Axes, scene: Scene) -> ScalarMappable:
    result, (low, high) = scene.result, scene.camera.frame(axes)
    if scene.camera.dims == 2:
        density = relevance_grid(scene.points, scene.relevance(), low, high)
        scale = ScalarMappable(Normalize(0, max(density.max(), 0.05)), HEAT)
        extent = (low[0], high[0], low[1], high[1])
        axes.imshow(scale.to_rgba(density.T), origin="lower", extent=extent, aspect="auto", interpolation="bilinear")
        _dots(axes, scene.points, "#777777", scene.dot_area * 0.5, alpha=0.22)
    else:
        density = density_at_texts(result.positions[scene.rows], scene.relevance())
        scale = ScalarMappable(Normalize(0, max(density.max(), 0.05)), HEAT)
        lit = density > 0.1 * density.max()
        _dots(axes, scene.points[~lit], "#777777", scene.dot_area * 0.5, alpha=0.22)
        _dots(axes, scene.points[lit], scale.to_rgba(density[lit]), scene.dot_area * 2.5, alpha=0.8)
    matching = result.matches[scene.rows][:, scene.aspects].any(axis=1)
    _dots(axes, scene.points[matching], scene.tones(scene.rows[matching]), scene.dot_area * 0.9, alpha=0.85)
    matches = result.topic_matches[:, scene.aspects]
    telling = (matches >= 0.08 * matches.sum(axis=0).clip(1)).any(axis=1) | (scene.matching_share >= 0.5)
    _annotate(axes, scene, [z for z in np.argsort(-matches.sum(axis=1), kind="stable") if telling[z]][:14], True)
    return scale


def _dots(axes: Axes, points: np.ndarray, colour: np.ndarray | str, area: float, alpha: float) -> None:
    x, y = points.T
    axes.scatter(x, y, c=colour, s=area, linewidths=0, alpha=alpha, zorder=2, rasterized=len(points) > 3000)


def _annotate(axes: Axes, scene: Scene, topics: Sequence[int], detailed: bool) -> None:
    result, labels = scene.result, []
    for s in scene.aspects:
        name = one_line(result.aspects[s].name, 28)
        wording = f"{name}  {result.matches[:, s].sum():,}" if detailed else name
        if detailed and (tones := result.sentiment_counts(s)):
            wording += f"  (−{tones['negative']:,} +{tones['positive']:,})" * (len(scene.aspects) <= 4)
        labels.append(Label(scene.camera.project(result.aspect_positions[s]), [wording], 8, 160, ASPECT_STYLE))
    style = {"fontsize": 9.5 if detailed or len(topics) <= 30 else 8.5, "color": INK}
    for z in topics:
        number, terms = result.topics[z].id, [one_line(term, 24) for term in result.topics[z].name.split(", ")]
        wordings = [f"{number} " + ",\n".join(terms[:2]), f"{number} {terms[0]}", str(number)]
        if detailed or len(topics) <= 30:
            wordings.insert(0, f"{number} " + ", ".join(terms[:3]).replace(", ", ",\n", 1))
        if not scene.numbered:
            wordings = [wording.removeprefix(f"{number} ") for wording in wordings[:-1]]
        labels.append(
            Label(scene.camera.project(result.topic_positions[z]), wordings, 3.5, 40 if detailed else 24, style)
        )
    axes.scatter(*scene.camera.project(result.topic_positions[list(topics)]).T, zorder=6, **TOPIC_MARKER)
    axes.scatter(*scene.camera.project(result.aspect_positions[scene.aspects]).T, zorder=7, **ASPECT_MARKER)
    place_labels(axes, labels)
