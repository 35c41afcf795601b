"""From the map's two or three dimensions to the page."""

from itertools import combinations, product

import numpy as np
from matplotlib.axes import Axes

AZIMUTH, ELEVATION = np.radians(32), np.radians(22)


class Camera:
    """A 2-D map is shown as it is, a 3-D map from above at an angle."""

    def __init__(self, texts: np.ndarray, markers: np.ndarray) -> None:
        points = np.vstack([texts, markers[np.isfinite(markers).all(axis=1)]]).astype(float)
        self.box = np.array([points.min(axis=0), points.max(axis=0)])
        self.dims = points.shape[1]
        self.basis = np.eye(2)
        if self.dims == 3:
            right = np.array([np.cos(AZIMUTH), -np.sin(AZIMUTH), 0])
            up = np.array([np.sin(AZIMUTH), np.cos(AZIMUTH), 0]) * np.sin(ELEVATION) + [0, 0, np.cos(ELEVATION)]
            self.basis = np.array([right, up, np.cross(right, up)])
            points = np.array(list(product(*self.box.T)))
        flat = self.project(points)
        self.centre = (flat.min(axis=0) + flat.max(axis=0)) / 2
        self.size = np.maximum(np.ptp(flat, axis=0), 1.0)

    def project(self, points: np.ndarray) -> np.ndarray:
        return points @ self.basis[:2].T

    def close_in(self, flat: np.ndarray) -> None:
        """On most of these projected points, with their surroundings."""
        if self.dims == 2 and len(flat):
            low, high = np.quantile(flat, [0.04, 0.96], axis=0)
            if (2.5 * (high - low) < self.size).all():
                self.centre, self.size = (low + high) / 2, np.maximum(2.5 * (high - low), self.size / 6)

    def far_to_near(self, points: np.ndarray) -> np.ndarray:
        """The order to draw in. In two dimensions it is shuffled, so that no group always lies on top."""
        if self.dims == 3:
            return np.argsort(points @ self.basis[2])
        return np.random.default_rng(0).permutation(len(points))

    def frame(self, axes: Axes) -> tuple[np.ndarray, np.ndarray]:
        """Fills the axes with the map at one scale in both directions, and returns the view's corners."""
        page = np.array(axes.bbox.size)
        half = page * (self.size / page).max() * (0.525 if self.dims == 2 else 0.51)
        low, high = self.centre - half, self.centre + half
        axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xticks=[], yticks=[])
        for spine in axes.spines.values():
            spine.set(color="#DDDDDD", visible=self.dims == 2)
        if self.dims == 3:
            self._draw_walls(axes)
        return low, high

    def _draw_walls(self, axes: Axes) -> None:
        """Grids on the floor and the two far walls give the eye its depth."""
        far = np.where(self.basis[2] > 0, self.box[0], self.box[1])
        for pair in combinations(range(3), 2):
            for along, across in (pair, pair[::-1]):
                for step in np.linspace(self.box[0, across], self.box[1, across], 6):
                    ends = np.array([far, far])
                    ends[:, along], ends[:, across] = self.box[:, along], step
                    axes.plot(*self.project(ends).T, color="#E0E0E0", linewidth=0.6, zorder=0)
