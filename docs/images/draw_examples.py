#!/usr/bin/env python3
"""Draws a small picture of each example into examples/. Needs VTK and matplotlib.

Run it where the examples have left their files.
"""

from dataclasses import dataclass
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import vtk
from draw import HERE, read, surface_triangles
from matplotlib.collections import PolyCollection


@dataclass
class Picture:
    file: str
    field: str
    warp: float = 0  # The field moves the points, times this factor.
    cut: float | None = None  # Only the cells with y above this are drawn.
    top: float | None = None  # Where the color scale ends.
    azimuth: float = 30  # Of the view of a 3D mesh, in degrees.


PICTURES = {
    "tutorial": Picture("pipe.vtu", "T"),
    "poisson": Picture("poisson.vtu", "u"),
    "own_physics": Picture("own_physics.vtu", "u", cut=0),
    "time_steps": Picture("time_steps.vtu", "u"),
    "waves": Picture("waves_00004.vtu", "u", cut=0.5),
    "adaptive": Picture("adaptive.vtu", "u"),
    "bracket": Picture("bracket.vtu", "displacement", warp=150),
    "thick_plate": Picture("plate.vtu", "von Mises", top=12, azimuth=-30),
    "newton": Picture("newton.vtu", "u"),
    "hyperelastic": Picture("hyperelastic.vtu", "displacement", warp=1),
    "heat": Picture("heat.vtu", "T"),
    "stokes": Picture("stokes.vtu", "velocity", cut=0.5),
    "cylinder": Picture("cylinder.vtu", "velocity"),
    "rubber": Picture("rubber.vtu", "displacement", azimuth=-40),
    "thin_plate": Picture("thin_plate.vtu", "displacement", warp=3000),
    "modes": Picture("modes.vtu", "sixth", warp=100),
    "petsc_application": Picture("petsc_application.vtu", "u", cut=0.5),
}


def triangles_of(picture: Picture) -> tuple[Any, Any]:
    """The corners of the surface's triangles as [triangle][corner][xyz], and the field's size on each triangle."""
    grid = read(picture.file)
    if picture.cut is not None:
        plane = vtk.vtkPlane()
        plane.SetOrigin(0, picture.cut - 1e-6, 0)
        plane.SetNormal(0, -1, 0)
        half = vtk.vtkExtractGeometry()
        half.SetInputData(grid)
        half.SetImplicitFunction(plane)
        half.Update()
        grid = half.GetOutput()
    points, corners, values = surface_triangles(grid, picture.field)
    if values.ndim > 1:
        points = points + picture.warp * values
        values = np.linalg.norm(values, axis=1)
    return points[corners], values[corners].mean(axis=1)


def draw_field(axes: Any, picture: Picture) -> None:
    corners, values = triangles_of(picture)
    colors = plt.get_cmap("viridis")(plt.Normalize(values.min(), picture.top or values.max())(values))
    if np.ptp(corners[:, :, 2]) > 0:
        turn, tilt = np.radians(picture.azimuth), np.radians(30)
        right = np.array([np.cos(turn), np.sin(turn), 0])
        viewer = np.array([np.sin(turn) * np.cos(tilt), -np.cos(turn) * np.cos(tilt), np.sin(tilt)])
        corners = corners @ np.array([right, np.cross(viewer, right), viewer]).T
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        colors[:, :3] *= 0.6 + 0.4 * (abs(normals[:, 2]) / np.linalg.norm(normals, axis=1))[:, None]
    far_first = corners[:, :, 2].mean(axis=1).argsort()
    axes.add_collection(PolyCollection(corners[far_first, :, :2], color=colors[far_first], linewidths=0.3))
    axes.autoscale()


def draw_strips(axes: Any) -> None:
    """The embedding example writes no file, so this shows how two of its ranks share the square."""
    for rank, color in enumerate(("#9ecae1", "#a1d99b")):
        axes.fill_between([0, 1], rank / 2, (rank + 1) / 2, color=color)
        axes.text(0.5, 0.25 + rank / 2, f"rank {rank}", ha="center", va="center", size=9)
    axes.plot(np.linspace(0, 1, 17), np.full(17, 0.5), "k.", markersize=3)
    axes.text(0.5, 0.44, "ghosts of rank 0", ha="center", va="center", size=7)


if __name__ == "__main__":
    for name in [*PICTURES, "embedding"]:
        figure, canvas = plt.subplots(figsize=(3.2, 2.4) if name in ("tutorial", "hyperelastic") else (2, 1.3))
        if name in PICTURES:
            draw_field(canvas, PICTURES[name])
        else:
            draw_strips(canvas)
        canvas.set(aspect="equal", position=(0, 0, 1, 1))
        canvas.axis("off")
        figure.savefig(HERE / "examples" / f"{name}.png", dpi=100)
        plt.close(figure)
