#!/usr/bin/env python3
"""Turns the results of measure.sh into the tables and the plots of docs/performance.md. Needs matplotlib."""

import argparse
import csv
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[1] / "docs"
DEGREES = range(1, 9)
# A title, the problem, the mesh and the scatter. libCEED stores its factors, so curved cells cost it no more.
ROWS = [
    ("Helmholtz, atomic", "helmholtz", "warped", "atomic"),
    ("Helmholtz, colored", "helmholtz", "warped", "colored"),
    ("Helmholtz, curved cells, atomic", "helmholtz", "curved", "atomic"),
    ("BP3, atomic", "bp3", "warped", "atomic"),
    ("BP5, atomic", "bp5", "warped", "atomic"),
    ("BP1, atomic", "bp1", "warped", "atomic"),
]

Case = dict[str, Any]
Peers = dict[tuple[str, int], tuple[float, float]]


def read_cases(path: Path) -> Iterator[Case]:
    """The file holds the JSON of several runs, one after another."""
    text = path.read_text().lstrip()
    while text:
        run, end = json.JSONDecoder().raw_decode(text)
        text = text[end:].lstrip()
        for case in run["benchmarks"]:
            if case.get("error_occurred"):
                raise SystemExit(f"{path}: {case['name']} failed: {case['error_message']}")
            yield case


def read_peers(path: Path) -> Peers:
    """The best rate for each problem and degree, and its x.Ax."""
    best: Peers = {}
    for _, _, problem, degree, _, _, rate, energy in csv.reader(path.read_text().splitlines()):
        key = (problem, int(degree))
        best[key] = max(best.get(key, (0, 0)), (float(rate), float(energy)))
    return best


def table(head: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [head, ["---"] + ["--:"] * (len(head) - 1), *rows])


def rates_by_degree(cases: list[Case], peers: Peers) -> str:
    by_name = {case["name"]: case for case in cases}
    rows = []
    plt.figure(figsize=(6.4, 3.8))
    for number, (title, problem, mesh, scatter) in enumerate(ROWS):
        own = [by_name[f"apply/{problem}/{mesh}/{scatter}/p{p}"] for p in DEGREES]
        for p, case in zip(DEGREES, own):
            if mesh == "warped" and abs(case["energy"] / peers[problem, p][1] - 1) > 1e-9:
                raise SystemExit(f"{case['name']}: x.Ax is {case['energy']}, but libCEED's is {peers[problem, p][1]}")
        ours = [case["dofs_per_second"] / 1e9 for case in own]
        theirs = [peers[problem, p][0] / 1e9 for p in DEGREES]
        if number == 0 or ROWS[number - 1][1] != problem:
            rows.append([f"*{title.split(',')[0]}, libCEED*", *(f"*{rate:.1f}*" for rate in theirs), "", ""])
        ratios = [a / b for a, b in zip(ours, theirs)]
        rows.append([title, *(f"{rate:.1f}" for rate in ours), f"**{geometric_mean(ratios):.2f}**", f"{min(ratios):.2f}"])
        if problem == "helmholtz":
            plt.plot(DEGREES, ours, "o-", label=title.replace("Helmholtz", "hexfree"))
    plt.plot(DEGREES, [peers["helmholtz", p][0] / 1e9 for p in DEGREES], "ks--", label="libCEED")
    save_plot("Degree", "Helmholtz at 1e7 DoFs", "rate-by-degree.png")
    return table(["", *(f"p={p}" for p in DEGREES), "Mean ratio", "Least"], rows)


def plot_rates_by_size(cases: list[Case]) -> None:
    plt.figure(figsize=(6.4, 3.8))
    for scatter in ("atomic", "colored", "two_pass"):
        own = [case for case in cases if case["name"] == f"apply/helmholtz/warped/{scatter}/p4"]
        plt.semilogx([case["dofs"] for case in own], [case["dofs_per_second"] / 1e9 for case in own], "o-", label=scatter)
    save_plot("DoFs", "Helmholtz at degree 4", "rate-by-size.png")


def save_plot(x_label: str, title: str, name: str) -> None:
    plt.gca().set(xlabel=x_label, ylabel="1e9 DoFs per second", title=title, ylim=(0, None))
    plt.grid(alpha=0.3)
    plt.legend()
    plt.savefig(DOCS / "images" / name, dpi=100, bbox_inches="tight")


def case_table(cases: list[Case], pattern: str, columns: dict[str, str]) -> str:
    """`columns` maps a heading to a format over a case's counters."""
    rows = []
    for case in cases:
        if re.search(pattern, case["name"]):
            rate = case["dofs_per_second"]
            derived = {"giga": rate / 1e9, "mega": rate / 1e6, "seconds": case["dofs"] / rate}
            derived |= {"ms": derived["seconds"] * 1e3, "us": derived["seconds"] * 1e6}
            rows.append([f"`{case['name']}`", *(form.format(**case, **derived) for form in columns.values())])
    return table(["Case", *columns], rows)


DOFS = {"DoFs": "{dofs:.1e}"}


def tables_of_meshes(cases: list[Case]) -> dict[str, str]:
    rate = {"1e9 DoFs/s": "{giga:.1f}"}
    memory = {"Bytes per DoF": "{bytes_per_dof:.1f}"}
    share = {"Share of bandwidth": "{memory_share:.0%}"}
    large = [case for case in cases if case["dofs"] > 2e6]
    small = [case for case in cases if case["dofs"] <= 2e6]
    return {
        "meshes": case_table(large, "^apply/", DOFS | rate | memory | share | {"Colors": "{colors:.0f}"}),
        "spmv": case_table(small, "^(apply|spmv)/", rate | memory),
        "cg": case_table(cases, "^cg/", {"µs an iteration": "{us:.0f}", "Passes": "{passes:.1f}"}),
        "vectors": ", ".join(f"`{c['name'][7:]}` {c['memory_share']:.0%}" for c in cases if c["name"].startswith("vector/")),
    }


def tables_of_sizes(cases: list[Case]) -> dict[str, str]:
    plot_rates_by_size(cases)
    small = [case for case in cases if 5e4 < case["dofs"] < 2e5]
    return {"latency": case_table(small, "^apply/", DOFS | {"µs": "{us:.1f}"})}


def tables_of_solves(cases: list[Case]) -> dict[str, str]:
    solve = {"Iterations": "{cg_iterations:.0f}", "Solve, ms": "{ms:.1f}", "1e6 DoFs/s": "{mega:.0f}"}
    set_up = {"Set-up, s": "{setup_seconds:.2f}"}
    return {
        "solves": case_table(cases, "^solve/multigrid/", DOFS | solve | set_up),
        "hard": case_table(cases, "^solve/(views|kershaw|layers)/", DOFS | solve | set_up),
        "setup": case_table(cases, "^setup/", DOFS | {"Seconds": "{seconds:.3f}"}),
        "update": case_table(cases, "^update/", DOFS | {"Seconds": "{seconds:.3f}", "Share of a solve": "{solves:.0%}"}),
    }


def tables_of_nonlinear(cases: list[Case]) -> dict[str, str]:
    rate = {"1e9 DoFs/s": "{giga:.1f}", "Bytes per DoF": "{bytes_per_dof:.0f}"}
    counts = {"Newton iterations": "{newton_iterations:.0f}", "CG iterations": "{cg_iterations:.0f}"}
    result = {"Seconds": "{total_seconds:.2f}", "load · u": "{load_dot_u:.6f}"}
    return {
        "tangents": case_table(cases, "^apply/", DOFS | rate),
        "newton": case_table(cases, "^newton/", DOFS | counts | result),
    }


def tables_of_systems(cases: list[Case]) -> dict[str, str]:
    times = {"Iterations": "{gmres_iterations:.0f}", "Set-up, s": "{setup_seconds:.2f}", "Solve, s": "{solve_seconds:.3f}"}
    errors = {"L2 error of u": "{velocity_error:.1e}", "of p": "{pressure_error:.1e}"}
    return {
        "stokes-apply": case_table(cases, "^apply/", DOFS | {"1e9 DoFs/s": "{giga:.1f}"}),
        "stokes-solve": case_table(cases, "^solve/", DOFS | times | errors),
    }


def tables_of_results(cases: list[Case]) -> dict[str, str]:
    def remark(case: Case) -> str:
        return f"{case['applies']:.1f} applies" if "applies" in case else f"{case['cells']:.1e} cells"

    rows = [
        [f"`{c['name']}`", f"{c['dofs']:.1e}", f"{1e3 * c['dofs'] / c['dofs_per_second']:.3g}", remark(c)]
        for c in cases
    ]
    return {"results": table(["Case", "DoFs", "ms", ""], rows)}


def tables(results: Path) -> dict[str, str]:
    """The tables of the parts that were measured."""
    parts: dict[str, Callable[[list[Case]], dict[str, str]]] = {
        "degrees": lambda cases: {"degrees": rates_by_degree(cases, read_peers(results / "peers.csv"))},
        "meshes": tables_of_meshes,
        "sizes": tables_of_sizes,
        "solves": tables_of_solves,
        "nonlinear": tables_of_nonlinear,
        "systems": tables_of_systems,
        "results": tables_of_results,
    }
    made: dict[str, str] = {}
    for part, make in parts.items():
        if (path := results / f"{part}.json").exists():
            made |= make(list(read_cases(path)))
    if not made:
        raise SystemExit(f"{results} holds no results of measure.sh")
    return made


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the folder that measure.sh wrote")
    page = DOCS / "performance.md"
    text = page.read_text()
    for name, content in tables(parser.parse_args().results).items():
        before, rest = text.split(f"<!-- {name} -->")
        text = f"{before}<!-- {name} -->\n\n{content}\n\n{rest[rest.index('<!-- end -->'):]}"
    page.write_text(text)


if __name__ == "__main__":
    main()
