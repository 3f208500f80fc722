#!/usr/bin/env python3
"""Draws the diagrams of architecture.md beside this file. Needs matplotlib."""

from itertools import product
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.patches import Rectangle

HERE = Path(__file__).resolve().parent
COLORS = ["#6baed6", "#fdae6b", "#74c476", "#bcbddc", "#fa9fb5"]
MARK = "#cb181d"


def canvas(width: float, height: float) -> Any:
    """Axes whose unit is a third of an inch."""
    _, axes = plt.subplots(figsize=(width / 3, height / 3))
    axes.set(xlim=(0, width), ylim=(0, height), position=(0, 0, 1, 1))
    axes.axis("off")
    return axes


def box(axes: Any, x: float, y: float, width: float, height: float, color: str, edge: str = "#555555") -> None:
    axes.add_patch(Rectangle((x, y), width, height, facecolor=color, edgecolor=edge, linewidth=0.7))


def label(axes: Any, x: float, y: float, text: str, **style: Any) -> None:
    axes.text(x, y, text, **({"ha": "center", "va": "center", "size": 9} | style))


def arrow(axes: Any, start: tuple[float, float], end: tuple[float, float], color: str = "black") -> None:
    axes.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": color, "shrinkA": 0, "shrinkB": 0})


def draw_layers() -> None:
    rows = [
        [("core", "Context, Error, Tensor, Dual")],
        [("comm", "Partitioner, GhostExchange")],
        [("linalg", "Vector, SparseMatrix, CG, MINRES, GMRES, Chebyshev, AlgebraicMultigrid")],
        [("fem/element", "quadrature rules, bases"), ("fem/mesh", "Mesh, Forest, generators"),
         ("fem/space", "Space, Constraints")],
        [("fem/kernel", "MatrixFree, from a Space or from an application's own Views")],
        [("fem/operators", "Operator, from your functor; boundary terms, sources, integrals")],
        [("fem/multigrid", "levels, smoothers, cycle"), ("fem/system", "System, block preconditioners"),
         ("fem/nonlinear", "Tangent, newton")],
        [("fem/results", "Probes, reaction, derive"), ("fem/io", "mesh files, VTU, checkpoints"),
         ("fem/petsc", "direct solvers, eigenvalues")],
    ]
    axes = canvas(22, 13.2)
    for level, row in enumerate(rows):
        width = 21.8 / len(row)
        for k, (folder, names) in enumerate(row):
            x, y = 0.2 + k * width, 0.2 + 1.62 * level
            box(axes, x, y, width - 0.2, 1.45, ["#f0f0f0", "#fee6ce", "#e5f5e0", "#deebf7"][min(level, 3)])
            label(axes, x + width / 2 - 0.1, y + 1.02, folder, weight="bold")
            label(axes, x + width / 2 - 0.1, y + 0.42, names)
    plt.savefig(HERE / "layers.png", dpi=100)


def draw_scratch() -> None:
    """Degree 4 in 3D, as CellShape lays it out: five cells to a team, and arrays of [z][slot][y][x]."""
    axes = canvas(28, 10)
    for z, y, x in product(range(5), repeat=3):
        is_marked = (x, y) == (4, 0)
        axes.plot(0.9 + 0.8 * x + 0.4 * y, 2.2 + 1.35 * z + 0.2 * y, "o", markersize=5 if is_marked else 3.5,
                  color=MARK if is_marked else COLORS[0])
    axes.plot([4.1, 4.1], [2.2, 7.6], color=MARK)
    for z in range(5):
        label(axes, 6.7, 2.6 + 1.35 * z, f"z = {z}", size=8)
    label(axes, 3.6, 9.3, "The cell in slot 0", weight="bold")
    label(axes, 3.6, 1, "Each of 25 threads holds\none line in registers.", color=MARK)

    label(axes, 19, 9.3, "The scratch of a team of 5 cells and 125 threads: 15,000 bytes", weight="bold")
    for row, name in enumerate(("values", "d/dx", "d/dy")):
        bottom = 6.6 - 1.5 * row
        label(axes, 10, bottom + 0.5, name, ha="right")
        for z, slot in product(range(5), repeat=2):
            left = 10.3 + 3.5 * z + 0.67 * slot
            box(axes, left, bottom, 0.67, 1, COLORS[slot])
            label(axes, left + 0.4, bottom + 0.5, str(slot), size=8)
            if row == slot == 0:
                axes.plot([left + 0.13] * 2, [bottom, bottom + 1], color=MARK, linewidth=2)
                label(axes, left + 1.7, bottom + 1.4, f"z = {z}", size=8)
    label(axes, 19, 1.7, "Each box is a slab: the 25 entries of one z, with x fastest, of the cell in that slot.\n"
          "The red marks are the entries of the red line.")
    plt.savefig(HERE / "scratch.png", dpi=100)


def draw_colors() -> None:
    """A strip of cells, two high, whose chunks have two cells each. Each color trails by two chunks."""
    axes = canvas(28, 12.2)
    left, chunks, width = 3.2, 10, 2.4
    label(axes, left - 0.3, 10.5, "The mesh", ha="right")
    for row, column in product(range(2), range(4 * chunks)):
        box(axes, left + column * width / 4, 9.9 + 0.6 * row, width / 4, 0.6, COLORS[2 * row + column % 2])
    for color in range(4):
        bottom, running = 7.6 - 1.7 * color, 8 - 2 * color
        label(axes, left - 0.3, bottom + 0.5, f"Color {color}", ha="right")
        for chunk in range(chunks):
            x = left + chunk * width
            box(axes, x, bottom, width - 0.1, 1, COLORS[color] if chunk <= running else "white")
            if chunk == running:
                axes.add_patch(Rectangle((x, bottom), width - 0.1, 1, fill=False, edgecolor=MARK, linewidth=2))
            if chunk <= running:
                label(axes, x + width / 2, bottom + 0.5, "running" if chunk == running else "finished", size=8)
        middle = left + (running + 0.5) * width
        if color > 0:
            arrow(axes, (middle, bottom + 1), (middle, bottom + 1.7), MARK)
    label(axes, 15, 1.1, "Each box is a chunk: the cells of one color that lie above it in the mesh. "
          "All colors move to the right.\n"
          "A chunk waits for the earlier chunks that share a DoF with it, such as the one at its arrow.")
    plt.savefig(HERE / "colors.png", dpi=100)


if __name__ == "__main__":
    draw_layers()
    draw_scratch()
    draw_colors()
