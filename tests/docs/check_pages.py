"""Checks that the pages quote compiled code and real messages, and that their links lead somewhere."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def squeezed(code):
    """Without comments and white space, which the pages may lay out in their own way."""
    return re.sub(r"\s+", "", re.sub(r"//.*", "", code))


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code_blocks(page):
    return re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL)


def broken_links(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.name}: there is no {file}#{anchor}"


def unknown_notes():
    """The words that the table of notes quotes, but that no message of the library has."""
    sources = "".join(path.read_text() for folder in ("linalg", "fem") for path in (ROOT / folder).rglob("*.cpp"))
    messages = re.sub(r'"\s*"', "", re.sub(r"//.*", "", sources))
    table = (ROOT / "docs/troubleshooting.md").read_text().split("## Notes")[1].split("## ")[0]
    quotations = re.findall(r"`(.*?)`", " ".join(row.split("|")[2] for row in table.splitlines() if row.startswith("|")))
    return [f"troubleshooting.md: no note says {words}" for words in quotations if words not in messages]


def main():
    examples = {path.stem: squeezed(path.read_text()) for path in (ROOT / "docs/examples").glob("*.cpp")}
    faults = unknown_notes()
    quoted = 0
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        faults += broken_links(page)
        for paragraph in (paragraph for block in code_blocks(page) for paragraph in block.split("\n\n")):
            quoted += 1
            if not any(squeezed(paragraph) in example for example in examples.values()):
                faults.append(f"{page.name}: no example holds\n{paragraph}")
    # Readers paste these two, so nothing may be left out.
    for page, example in (("README.md", "first"), ("docs/tutorial.md", "tutorial")):
        if sorted(squeezed("".join(code_blocks(ROOT / page)))) != sorted(examples[example]):
            faults.append(f"{page} does not show all of {example}.cpp")
    print("\n".join(faults) or f"{quoted} quotations are in the examples")
    return 1 if faults or quoted == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
