"""Runs the command that writes the VTU samples on one rank, and reads those of degree 1 with meshio.

Usage: read_with_meshio.py COMMAND...
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import meshio
import numpy as np


def main():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(sys.argv[1:], env={**os.environ, "HEXFREE_VTU_SAMPLES": folder}, check=True)
        for name, dim, side, kind in [("straight", 3, 24, "hexahedron"), ("straight_square", 2, 3, "quad")]:
            mesh = meshio.read(Path(folder, name + ".vtu"))
            cells = mesh.cells_dict[kind]
            np.testing.assert_equal(cells.shape, (side**dim, 2**dim))
            np.testing.assert_allclose(mesh.point_data["u"], (1 + mesh.points @ [1, 2, 3]) / 10, atol=1e-14)
            np.testing.assert_allclose(mesh.cell_data["centre"][0], mesh.points[cells].mean(axis=1), atol=1e-14)


if __name__ == "__main__":
    main()
