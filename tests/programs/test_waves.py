"""Runs example-waves whole, stopped and killed, and reads its series with VTK.

Usage: test_waves.py PROGRAM MPIEXEC NUMPROC_FLAG
"""

import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

from vtkmodules.vtkIOXML import vtkXMLPUnstructuredGridReader, vtkXMLUnstructuredGridReader

PROGRAM, *LAUNCHER = sys.argv[1:]
TIMES = [0.12 * k for k in range(6)]


def run(folder, ranks, *arguments):
    launcher = [*LAUNCHER, str(ranks)] if ranks > 1 else []
    return subprocess.run([*launcher, PROGRAM, *arguments], cwd=folder, check=True, stdout=subprocess.PIPE).stdout


def steps(folder):
    return [(float(s.get("timestep")), s.get("file")) for s in ElementTree.parse(folder / "waves.pvd").iter("DataSet")]


def peaks(folder):
    """The time and the greatest value of each step of the series."""
    result = []
    for moment, name in steps(folder):
        reader = vtkXMLPUnstructuredGridReader() if name.endswith(".pvtu") else vtkXMLUnstructuredGridReader()
        reader.SetFileName(str(folder / name))
        reader.Update()
        assert reader.GetOutput().GetNumberOfCells() == 16**3, name
        result.append((moment, reader.GetOutput().GetPointData().GetArray("u").GetRange()[1]))
    return result


def traces(folder):
    return [float(word) for word in (folder / "traces.txt").read_text().split()]


class Waves(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        whole = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.output = run(whole, 1)
        cls.traces = traces(whole)
        cls.peaks = peaks(whole)

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def expect_the_whole_run(self):
        self.assertLess(max(abs(a - b) for a, b in zip(traces(self.folder), self.traces, strict=True)), 1e-12)
        for (moment, peak), (expected_moment, expected_peak) in zip(peaks(self.folder), self.peaks, strict=True):
            self.assertEqual(moment, expected_moment)
            self.assertAlmostEqual(peak, expected_peak, delta=1e-10)

    def test_traces_match_the_greens_function(self):
        self.assertIn(b"differ from the Green's function by 0.", self.output)
        self.assertEqual(len(self.traces), 3 * 360)
        self.assertEqual([round(moment, 12) for moment, _ in self.peaks], [round(moment, 12) for moment in TIMES])

    def test_a_run_goes_on_with_other_ranks(self):
        run(self.folder, 3, "stop")
        self.assertEqual(len(steps(self.folder)), 4)

        run(self.folder, 2, "resume")

        self.expect_the_whole_run()

    def test_a_killed_run_leaves_a_valid_series_and_checkpoint(self):
        with subprocess.Popen([PROGRAM], cwd=self.folder, stdout=subprocess.DEVNULL) as process:
            while process.poll() is None and not (self.folder / "waves_00002.vtu").exists():
                time.sleep(0.001)
            process.kill()
        self.assertGreaterEqual(len(peaks(self.folder)), 2)

        run(self.folder, 3, "resume")

        self.expect_the_whole_run()


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
