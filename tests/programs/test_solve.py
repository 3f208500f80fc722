"""Runs hexfree-solve and hexfree-bench as a user would. Arguments: the folder of the programs, then MPI's launcher."""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BIN = Path(sys.argv[1])
LAUNCHER = sys.argv[2:]
CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]


def run(*flags, program="hexfree-solve", ranks=1):
    launcher = [*LAUNCHER, str(ranks)] if ranks > 1 else []
    return subprocess.run([*launcher, BIN / program, *map(str, flags)], capture_output=True, text=True, check=False)


def solve(*flags, ranks=1):
    result = run("--degree", 2, "--rtol", "1e-13", "--json", *flags, ranks=ranks)
    if result.returncode != 0:
        raise AssertionError(result.stderr)
    return json.loads(result.stdout)


def write_mesh(path, seed):
    """A distorted cube of 27 cells. A seed other than 0 renumbers, reorders, turns, mirrors and moves it."""
    shape, shuffle = random.Random(0), random.Random(seed)
    grid = [(x, y, z) for x in range(4) for y in range(4) for z in range(4)]
    positions = {node: [t + shape.uniform(-0.2, 0.2) for t in node] for node in grid}
    tags = dict(zip(grid, shuffle.sample(range(1, 10**6), len(grid)) if seed else range(1, 65)))
    cells = []
    for origin in (node for node in grid if max(node) < 3):
        axes = shuffle.sample(range(3), 3) if seed else range(3)
        flips = [shuffle.randrange(2) if seed else 0 for _ in range(3)]
        cells.append([tags[tuple(origin[d] + (corner[axes[d]] ^ flips[d]) for d in range(3))] for corner in CORNERS])
    if seed:
        shuffle.shuffle(cells)
        angle, mirror, shift = shuffle.uniform(0, 6), (-1) ** seed, shuffle.uniform(-100, 100)
        cos, sin = math.cos(angle), math.sin(angle)
        positions = {n: [cos * x - sin * y + shift, sin * x + cos * y, mirror * z] for n, (x, y, z) in positions.items()}
    lines = ["$MeshFormat", "2.2 0 8", "$EndMeshFormat", "$Nodes", len(grid)]
    lines += [f"{tags[node]} {' '.join(map(repr, positions[node]))}" for node in grid]
    lines += ["$EndNodes", "$Elements", len(cells)]
    lines += [f"{k + 1} 5 0 {' '.join(map(str, cell))}" for k, cell in enumerate(cells)]
    path.write_text("\n".join(map(str, [*lines, "$EndElements", ""])))


class Programs(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_same_answer(self, result, expected):
        self.assertEqual(result["dofs"], expected["dofs"])
        for field in ("volume", "integral", "l2_norm"):
            self.assertAlmostEqual(result[field] / expected[field], 1, delta=1e-11)

    def test_a_tolerance_below_the_rounding_floor_converges_with_a_note(self):
        result = run("--degree", 2, "--refine", 2, "--rtol", "1e-22", "--json")
        report = json.loads(result.stdout)
        self.assertEqual(result.returncode, 0)
        self.assertLess(report["residual"], 1e-22)
        self.assertTrue(1e-19 < report["true_residual"] < 1e-13, report)
        self.assertIn("note: The true residual is", result.stderr)

    def test_a_parabola_is_solved_exactly(self):
        result = solve("--dim", 1, "--cells", 3, "--problem", "source", "--sigma", 0)
        self.assertAlmostEqual(result["integral"], 1 / 12, delta=1e-15)
        self.assertAlmostEqual(result["l2_norm"], math.sqrt(1 / 120), delta=1e-15)

    def test_the_answer_does_not_depend_on_how_the_mesh_is_listed_or_placed(self):
        mesh = self.folder / "cube.msh"
        results = []
        for seed in range(7):
            write_mesh(mesh, seed)
            results.append(solve("--mesh", mesh, "--refine", 1, "--problem", "source", ranks=1 + seed % 3))
            self.assert_same_answer(results[-1], results[0])

    def test_the_answer_does_not_depend_on_the_method(self):
        mesh = ["--mesh", "warped", "--cells", 3, "--refine", 1]
        expected = solve(*mesh)
        for flags in ("--preconditioner none", "--preconditioner jacobi", "--preconditioner chebyshev",
                      "--precision double", "--scatter atomic", "--scatter two_pass", "--geometry stored"):
            self.assert_same_answer(solve(*mesh, *flags.split()), expected)

    def test_a_whole_number_may_have_an_exponent(self):
        self.assertEqual(solve("--dim", 1, "--degree", 2, "--cells", "1e1", "--max-iterations", "1e4")["cells"], 10)

    def test_a_point_in_2d_takes_two_numbers_or_three(self):
        for point in (".25,.25", ".25,.25,7"):
            result = run("--dim", 2, "--degree", 2, "--cells", 2, "--adapt", 1, "--at", point, "--radius", 0.1, "--json")
            if "p4est" in result.stderr:
                self.skipTest("This build has no adaptive meshes.")
            self.assertEqual(json.loads(result.stdout)["cells"], 7)

    def test_bad_flags_are_named_once(self):
        for flags, cause in [("--degree 0", "--degree is 0"), ("--cells 2.5", "'2.5'"), ("--sigma inf", "finite"),
                             ("--rtol -1", "--rtol is -1"), ("--quadrature 9", "4 or 5"), ("--scatter fast", "fast"),
                             ("--adapt 1", "needs --at"), ("--adapt 1 --at 1,2 --radius 1", "three numbers"),
                             ("--max-iterations 1e10", "32 bits"), ("--cells 1e-1", "whole"), ("--refine nan", "whole"),
                             ("--adapt 1 --dim 2 --at 1 --radius 1", "two or three numbers"),
                             ("--mesh shell --dim 1", "shell"), ("--degre 3", "--degre")]:
            result = run(*flags.split(), ranks=2 if flags == "--degree 0" else 1)
            self.assertEqual((result.returncode, result.stdout, result.stderr.count(cause)), (2, "", 1), result.stderr)

    def test_a_failed_solve_leaves_an_earlier_result(self):
        output = self.folder / 'a "name" & more.vtu'
        self.assertEqual(solve("--refine", 2, "--output", output)["output"], str(output))
        before = output.read_bytes()
        result = run("--degree", 2, "--refine", 3, "--max-iterations", 1, "--output", output)
        self.assertEqual(result.returncode, 1)
        self.assertIn("no convergence (max_iterations)", result.stderr)
        self.assertEqual(output.read_bytes(), before)

    def test_the_output_never_replaces_the_mesh(self):
        mesh = self.folder / "part_1.vtu"
        write_mesh(mesh, 0)
        before = mesh.read_bytes()
        (self.folder / "soft.vtu").symlink_to(mesh)
        (self.folder / "hard.vtu").hardlink_to(mesh)
        for output, ranks in [("part_1.vtu", 1), ("no/../part_1.vtu", 1), ("soft.vtu", 1), ("hard.vtu", 1), ("part.vtu", 2)]:
            result = run("--degree", 2, "--mesh", mesh, "--output", self.folder / output, ranks=ranks)
            self.assertEqual((result.returncode, result.stderr.count("overwrite the mesh")), (2, 1), result.stderr)
            self.assertEqual(mesh.read_bytes(), before)

    def test_a_nonmatching_mesh_needs_a_flag_and_gets_one_note(self):
        mesh = self.folder / "hanging.msh"
        nodes = "8\n1 0 0 0\n2 1 0 0\n3 2 0 0\n4 0 1 0\n5 1 1 0\n6 2 1 0\n7 1 .5 0\n8 2 .5 0"
        cells = "3\n1 3 0 1 2 5 4\n2 3 0 2 3 8 7\n3 3 0 7 8 6 5"
        mesh.write_text(f"$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{nodes}\n$EndNodes\n"
                        f"$Elements\n{cells}\n$EndElements\n")
        refused = run("--degree", 2, "--mesh", mesh)
        self.assertEqual(refused.returncode, 1)
        self.assertIn("--allow-nonmatching", refused.stderr)
        taken = run("--degree", 2, "--mesh", mesh, "--allow-nonmatching", "--json", ranks=2)
        self.assertEqual((taken.returncode, taken.stderr.count("hanging nodes")), (0, 1), taken.stderr)
        self.assertEqual(json.loads(taken.stdout)["dofs"], 22)

    def test_the_solvers_of_petsc_give_the_same_answer_or_say_how_to_get_them(self):
        problem = ["--mesh", "warped", "--cells", 12]
        expected = solve(*problem)
        for flags, most_iterations in [(["--coarse", "hypre"], 1.5 * expected["iterations"]),
                                       (["--coarse", "direct"], expected["iterations"]),
                                       (["--preconditioner", "direct"], 2)]:
            if os.environ["HEXFREE_HAVE_PETSC"] == "ON":
                result = solve(*problem, *flags, ranks=3)
                self.assert_same_answer(result, expected)
                self.assertLessEqual(result["iterations"], most_iterations)
            else:
                result = run(*problem, *flags)
                self.assertEqual(result.returncode, 2)
                self.assertIn("install petsc-dev", result.stderr)
        self.assertIn("coarsest level", run("--coarse", "hypre", "--preconditioner", "jacobi").stderr)

    def test_what_cannot_be_done_is_refused_at_once(self):
        for flags, cause in [(["--refine", 20], "limit"), (["--refine", 8, "--output", self.folder / "no/u.vtu"], "no/u")]:
            result = run("--degree", 2, *flags)
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)

    def test_every_kind_of_benchmark_passes_its_own_check(self):
        for ranks, cases in [(1, "/p2$|vector/"), (2, "exchange/.*/p2")]:
            result = run("--dofs=2000", f"--benchmark_filter={cases}", "--benchmark_min_time=0.001",
                         f"--benchmark_out={self.folder / 'cases.json'}", program="hexfree-bench", ranks=ranks)
            self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
            cases_run = json.loads((self.folder / "cases.json").read_text())["benchmarks"]
            self.assertGreater(min(case["dofs_per_second"] for case in cases_run), 0)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
