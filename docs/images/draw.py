#!/usr/bin/env python3
"""Draws the pictures beside this file. Needs VTK and matplotlib.

Run it where `quickstart solve`, `example-adaptive > adaptive.txt`, `example-cylinder` and `example-thick_plate` have left
their files. Arguments name the pictures to draw, by default all.
"""

import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import vtk
from vtk.util.numpy_support import vtk_to_numpy

HERE = Path(__file__).resolve().parent


def read(name: str) -> Any:
    reader = vtk.vtkXMLUnstructuredGridReader()
    reader.SetFileName(name)
    reader.Update()
    return reader.GetOutput()


def color_scale(top: float) -> Any:
    colors = vtk.vtkColorTransferFunction()
    for k in range(16):
        colors.AddRGBPoint(top * k / 15, *plt.get_cmap("viridis")(k / 15)[:3])
    return colors


def scene_of(grid: Any, colors: Any, edge_radius: float) -> Any:
    """The surface of curved hexahedra, with their edges."""
    edges = vtk.vtkAppendPolyData()
    for number in range(grid.GetNumberOfCells()):
        for edge in range(12):
            nodes = grid.GetCell(number).GetEdge(edge).GetPoints()
            line = vtk.vtkLineSource()
            points = vtk.vtkPoints()
            for k in [0, *range(2, nodes.GetNumberOfPoints()), 1]:
                points.InsertNextPoint(nodes.GetPoint(k))
            line.SetPoints(points)
            edges.AddInputConnection(line.GetOutputPort())
    surface = vtk.vtkDataSetSurfaceFilter()
    surface.SetInputData(grid)
    surface.SetNonlinearSubdivisionLevel(3)
    tubes = vtk.vtkTubeFilter()
    tubes.SetInputConnection(edges.GetOutputPort())
    tubes.SetRadius(edge_radius)

    renderer = vtk.vtkRenderer()
    renderer.SetBackground(1, 1, 1)
    for source in (surface, tubes):
        mapper = vtk.vtkPolyDataMapper()
        mapper.SetInputConnection(source.GetOutputPort())
        mapper.SetLookupTable(colors)
        actor = vtk.vtkActor()
        actor.SetMapper(mapper)
        actor.GetProperty().SetAmbient(0.3)
        renderer.AddActor(actor)
    renderer.ResetCamera()
    return renderer


def save(renderer: Any, name: str) -> None:
    renderer.ResetCameraClippingRange()
    window = vtk.vtkRenderWindow()
    window.SetSize(720, 400)
    window.AddRenderer(renderer)
    window.Render()
    picture = vtk.vtkWindowToImageFilter()
    picture.SetInput(window)
    writer = vtk.vtkPNGWriter()
    writer.SetInputConnection(picture.GetOutputPort())
    writer.SetFileName(str(HERE / name))
    writer.Write()


def draw_bracket() -> None:
    """The lower of its two layers of cells."""
    lower = vtk.vtkExtractGeometry()
    plane = vtk.vtkPlane()
    plane.SetOrigin(0, 0, 8.01)
    lower.SetInputData(read("solution.vtu"))
    lower.SetImplicitFunction(plane)
    lower.Update()
    grid = lower.GetOutput()
    grid.GetPointData().SetActiveScalars("u")
    renderer = scene_of(grid, color_scale(grid.GetScalarRange()[1]), 0.09)
    renderer.GetActiveCamera().Elevation(-40)
    renderer.GetActiveCamera().Azimuth(12)
    renderer.GetActiveCamera().Zoom(1.75)
    renderer.GetActiveCamera().SetWindowCenter(0, -0.12)
    save(renderer, "bracket.png")


def draw_plate() -> None:
    """The scale ends at 12 MPa, since the stress at the held middle line is singular."""
    colors = color_scale(12)
    renderer = scene_of(read("plate.vtu"), colors, 0.003)
    bar = vtk.vtkScalarBarActor()
    bar.SetLookupTable(colors)
    bar.SetTitle("MPa")
    bar.SetVerticalTitleSeparation(10)
    bar.SetLabelFormat("%.0f")
    bar.UnconstrainedFontSizeOn()
    bar.SetMaximumWidthInPixels(50)
    bar.SetPosition(0.91, 0.1)
    for text in (bar.GetTitleTextProperty(), bar.GetLabelTextProperty()):
        text.SetColor(0, 0, 0)
        text.SetFontSize(14)
        text.SetBold(False)
        text.SetItalic(False)
        text.SetShadow(False)
    renderer.AddActor(bar)
    camera = renderer.GetActiveCamera()
    camera.SetViewUp(0, 0, 1)
    camera.SetFocalPoint(1.75, 1.1, -0.2)
    camera.SetPosition(-0.6, -2.4, 4.2)
    save(renderer, "plate.png")


def draw_adaptive() -> None:
    _, (errors, mesh) = plt.subplots(1, 2, figsize=(8.4, 3.8))
    lines = [line.split() for line in Path("adaptive.txt").read_text().splitlines()]
    for kind in ("uniform", "adaptive"):
        errors.loglog(*zip(*((int(line[1]), float(line[2])) for line in lines if line[0] == kind)), "o-", label=kind)
    errors.loglog([1e3, 2e4], [2e-3, 1e-4], "k:", label="1 / DoFs")
    errors.set(xlabel="DoFs", ylabel="L2 error of the gradient")
    errors.legend()
    grid = read("adaptive.vtu")
    for number in range(grid.GetNumberOfCells()):
        corners = [grid.GetCell(number).GetPoints().GetPoint(k)[:2] for k in range(4)]
        mesh.fill(*zip(*corners), fill=False, linewidth=0.4)
    mesh.set(aspect="equal")
    mesh.axis("off")
    plt.savefig(HERE / "adaptive.png", dpi=100, bbox_inches="tight")


def surface_triangles(grid: Any, field: str) -> tuple[Any, Any, Any]:
    """The points, the triangles and the field's values, with each curved cell cut into many."""
    surface = vtk.vtkDataSetSurfaceFilter()
    surface.SetInputData(grid)
    surface.SetNonlinearSubdivisionLevel(2)
    triangles = vtk.vtkTriangleFilter()
    triangles.SetInputConnection(surface.GetOutputPort())
    triangles.Update()
    mesh = triangles.GetOutput()
    corners = vtk_to_numpy(mesh.GetPolys().GetConnectivityArray()).reshape(-1, 3)
    return vtk_to_numpy(mesh.GetPoints().GetData()), corners, vtk_to_numpy(mesh.GetPointData().GetArray(field))


def draw_cylinder() -> None:
    figure, rows = plt.subplots(2, 1, figsize=(8.4, 3.3))
    for axes, field, label, colors in zip(rows, ("velocity", "pressure"), ("speed", "pressure"), ("viridis", "magma")):
        points, corners, values = surface_triangles(read("cylinder.vtu"), field)
        heights = values if values.ndim == 1 else (values**2).sum(axis=1) ** 0.5
        filled = axes.tricontourf(points[:, 0], points[:, 1], corners, heights, levels=24, cmap=colors)
        figure.colorbar(filled, ax=axes, label=label, aspect=8, pad=0.01, ticks=plt.MaxNLocator(4))
        axes.set(aspect="equal")
        axes.axis("off")
    plt.savefig(HERE / "cylinder.png", dpi=100, bbox_inches="tight")


if __name__ == "__main__":
    pictures = {"bracket": draw_bracket, "adaptive": draw_adaptive, "cylinder": draw_cylinder, "plate": draw_plate}
    for picture in sys.argv[1:] or pictures:
        pictures[picture]()
