"""Runs the command that writes the VTU samples, and checks them with VTK's own reader.

Usage: probe_vtu.py RANKS COMMAND...
"""

import math
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from vtkmodules.vtkCommonCore import reference, vtkPoints
from vtkmodules.vtkCommonDataModel import vtkPolyData, vtkStaticCellLocator
from vtkmodules.vtkFiltersCore import vtkProbeFilter
from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader

# Name: dimension, degree, whether it is bent, and cells a side where they are all alike. See vtu_test.cpp.
SAMPLES = {
    "line": (1, 5, True, 2),
    "square": (2, 4, True, 3),
    "R&D <cube>": (3, 4, True, 2),
    "low_degree": (3, 1, True, 2),
    "straight": (3, 1, False, 24),
    "hanging_square": (2, 1, False, None),
    "hanging_cube": (3, 3, True, None),
}
VECTOR = "<\"v\" & 'é'>"


def expect_near(what, found, expected, tolerance=1e-13):
    if not abs(found - expected) <= tolerance:
        sys.exit(f"{what} is {found}, but should be {expected}")


def read(path):
    reader = vtkXMLPUnstructuredGridReader() if path.suffix == ".pvtu" else vtkXMLUnstructuredGridReader()
    reader.SetFileName(str(path))
    reader.Update()
    if reader.GetOutput().GetNumberOfCells() == 0:
        sys.exit(f"{path.name} has no cells")
    return reader.GetOutput()


def unbent(point, dim, bent):
    x = list(point[:dim])
    if bent:
        x[0] = (math.sqrt(1 + 0.8 * x[0]) - 1) / 0.4
        for d in range(1, dim):
            x[d] -= 0.2 * x[d - 1] ** 2
    return x


def polynomial(x, degree, component=0):
    return ((1 + component + sum((d + 1) * x_d for d, x_d in enumerate(x))) / 10) ** degree


def evaluate(grid, cell_id, parameters):
    """The position of a point of a cell, and a function that gives the value of a field there."""
    cell = grid.GetCell(cell_id)
    ids = [cell.GetPointId(i) for i in range(cell.GetNumberOfPoints())]
    point, weights = [0.0] * 3, [0.0] * len(ids)
    cell.EvaluateLocation(reference(0), parameters, point, weights)

    def value(name, component=0):
        array = grid.GetPointData().GetArray(name)
        return sum(weight * array.GetComponent(i, component) for i, weight in zip(ids, weights, strict=True))

    return point, value


def check_cells(name, grid):
    """VTK's own shape functions must give the field at the point that they give."""
    dim, degree, bent, side = SAMPLES[name]
    cells = grid.GetNumberOfCells()
    if side:
        expect_near(f"{name}: the number of cells", cells, side**dim)
    for cell_id in random.sample(range(cells), min(cells, 200)):
        point, value = evaluate(grid, cell_id, [random.random() for _ in range(3)])
        x = unbent(point, dim, bent)
        expect_near(f"{name}: u at {point}", value("u"), polynomial(x, degree))
        for component in range(3):
            expect_near(f"{name}: v at {point}", value(VECTOR, component), polynomial(x, degree, component))
        for component in range(3 if dim == 2 else 2):
            expected = polynomial(x, degree, component) if component < 2 else 0
            expect_near(f"{name}: the pair at {point}", value("pair", component), expected)

        centre = unbent(evaluate(grid, cell_id, [0.5] * 3)[0], dim, bent)
        for d in range(dim):
            expect_near(f"{name}: a centre", grid.GetCellData().GetArray("centre").GetComponent(cell_id, d), centre[d])
        if side and bent:
            material = sum(int(side * centre[d]) * side**d for d in range(dim))
            expect_near(f"{name}: a material", grid.GetCellData().GetArray("material_id").GetValue(cell_id), material)


def check_probe(name, grid):
    """The probe filter finds a point by straight pieces of the cell, so it is off by the square of their size."""
    dim, degree, bent, side = SAMPLES[name]
    points = vtkPoints()
    points.SetDataTypeToDouble()
    for _ in range(50):
        parameters = [random.uniform(0.1, 0.9) for _ in range(3)]
        points.InsertNextPoint(evaluate(grid, random.randrange(grid.GetNumberOfCells()), parameters)[0])
    places = vtkPolyData()
    places.SetPoints(points)
    probe = vtkProbeFilter()
    probe.SetInputData(places)
    probe.SetSourceData(grid)
    if not side:  # The default search starts at the nearest point, which may hang and not belong to the cell.
        probe.SetCellLocatorPrototype(vtkStaticCellLocator())
    if bent:  # From VTK 9.3 on, the default distance within which a point counts as found is less than that offset.
        probe.SetComputeTolerance(False)
        probe.SetTolerance(1e-2)
    probe.Update()
    for i in range(points.GetNumberOfPoints()):
        expected = polynomial(unbent(points.GetPoint(i), dim, bent), degree)
        found = probe.GetOutput().GetPointData().GetArray("u").GetValue(i)
        expect_near(f"{name}: the probe at {points.GetPoint(i)}", found, expected, 1e-3 if bent else 1e-12)


def check_periodic(grid):
    point, value = evaluate(grid, 0, [0.9, 0.2, 0])
    expect_near("periodic: x", point[0], 0.9)
    expect_near("periodic: u", value("u"), 0.9 * 0.1 + 0.2)


def main():
    ranks = int(sys.argv[1])
    suffix = ".vtu" if ranks == 1 else ".pvtu"
    random.seed(1)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(sys.argv[2:], env={**os.environ, "HEXFREE_VTU_SAMPLES": folder}, check=True)
        for name in SAMPLES:
            path = Path(folder, name + suffix)
            if name.startswith("hanging") and not path.exists():  # Built without p4est.
                continue
            grid = read(path)
            check_cells(name, grid)
            check_probe(name, grid)
        check_periodic(read(Path(folder, "periodic" + suffix)))
        square = read(Path(folder, "square" + suffix))
        expect_near("the last rank", square.GetCellData().GetArray("rank").GetRange()[1], ranks - 1)
        if ranks == 1:
            expect_near("the number of shared points", square.GetNumberOfPoints(), 13**2)


if __name__ == "__main__":
    main()
