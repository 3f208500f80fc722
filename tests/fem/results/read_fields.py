"""Runs the command that writes the sample of several fields, and checks it with VTK's own reader.

Usage: read_fields.py COMMAND...
"""

import math
import os
import subprocess
import sys
import tempfile

from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader

with tempfile.TemporaryDirectory() as folder:
    subprocess.run(sys.argv[1:], check=True, env=os.environ | {"HEXFREE_VTU_SAMPLES": folder})
    reader = vtkXMLPUnstructuredGridReader()
    reader.SetFileName(f"{folder}/fields.pvtu")
    reader.Update()
grid = reader.GetOutput()
assert grid.GetNumberOfCells() > 9

for number in range(grid.GetNumberOfCells()):
    cell = grid.GetCell(number)
    assert cell.GetNumberOfPoints() == 16
    material = grid.GetCellData().GetArray("material_id").GetValue(number)
    for point in map(cell.GetPointId, range(16)):
        x, y, _ = grid.GetPoint(point)
        ramp = 1 + x - 2 * y
        for name, expected in {"p": [ramp], "u": [ramp + x * y, 2 * ramp + x * y, 0], "material": [material]}.items():
            found = grid.GetPointData().GetArray(name).GetTuple(point)
            assert math.dist(found, expected) < 1e-12, (name, x, y, found, expected)
