"""Places labels so that none overlaps another label or a marker."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke

GAP = 1.5
"""Points kept free around a label."""
CLEARANCE = 6.0
"""Points from a label to the centre of any marker but its own."""
DIRECTIONS = np.radians([90, 270, 0, 180, 45, 135, 315, 225, 22, 68, 112, 158, 202, 248, 292, 338])


@dataclass(frozen=True)
class Label:
    anchor: np.ndarray
    wordings: Sequence[str]
    """From the fullest to the shortest; the first that fits is used."""
    radius: float
    """Of its marker, in points."""
    reach: float
    """How far from its marker it may stand, in points."""
    style: dict[str, Any] = field(default_factory=dict)


def place_labels(axes: Axes, labels: Sequence[Label]) -> None:
    """Earlier labels choose first. A label that fits nowhere is left out, and its marker stays."""
    if not labels:
        return
    scale = axes.figure.dpi / 72
    anchors = axes.transData.transform(np.array([label.anchor for label in labels])) / scale
    radii = np.array([[label.radius] for label in labels])
    taken = np.hstack([anchors - radii, anchors + radii])
    frame = np.array(axes.bbox.extents) / scale
    for number, (label, anchor) in enumerate(zip(labels, anchors, strict=True)):
        for wording in label.wordings:
            text = axes.text(0, 0, wording, ha="center", va="center", linespacing=1.0, zorder=9, **label.style)
            half = np.array(text.get_window_extent().size) / scale / 2 + GAP + (2.5 if "bbox" in label.style else 0)
            spot = _free_spot(anchor, half, label, taken, frame, np.delete(anchors, number, axis=0))
            if spot is None:
                text.remove()
                continue
            text.set_position(tuple(axes.transData.inverted().transform(spot * scale)))
            if "bbox" not in label.style:
                text.set_path_effects([withStroke(linewidth=2.6, foreground="white", alpha=0.9)])
            taken = np.vstack([taken, np.r_[spot - half, spot + half]])
            edge = np.clip(anchor, spot - half, spot + half)
            if (length := np.linalg.norm(edge - anchor)) > 1.5 * label.radius + 2:
                start = anchor + (edge - anchor) * label.radius / length
                line = axes.transData.inverted().transform(np.array([start, edge]) * scale)
                axes.plot(*line.T, color="#444444", linewidth=0.6, zorder=5, scalex=False, scaley=False)
                path = np.linspace(start, edge, 8)
                taken = np.vstack([taken, np.hstack([path - 0.5, path + 0.5])])
            break


def _free_spot(
    anchor: np.ndarray, half: np.ndarray, label: Label, taken: np.ndarray, frame: np.ndarray, others: np.ndarray
) -> np.ndarray | None:
    """The centre of the nearest free box of this half size; of several, the one farthest from other markers."""
    directions = np.column_stack([np.cos(DIRECTIONS), np.sin(DIRECTIONS)])
    to_edge = ((half + label.radius) / (np.abs(directions) + 1e-9)).min(axis=1, keepdims=True)
    for distance in np.arange(0.5, label.reach, 5):
        centres = anchor + directions * (to_edge + distance)
        low, high = centres - half, centres + half
        inside = (low >= frame[:2]).all(axis=1) & (high <= frame[2:]).all(axis=1)
        overlaps = ((low[:, None] < taken[:, 2:]) & (high[:, None] > taken[:, :2])).all(axis=2).any(axis=1)
        apart = np.linalg.norm(np.maximum(np.abs(centres[:, None] - others) - half, 0), axis=2).min(axis=1, initial=14)
        # A label that touches another marker would seem to be that marker's.
        if (free := inside & ~overlaps & (apart >= CLEARANCE)).any():
            squarely = np.arange(len(centres)) < 4
            return centres[np.argmax(np.where(free, apart + 4 * squarely, -1))]
    return None
