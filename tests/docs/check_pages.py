"""Checks that the pages quote compiled code, and that their links lead somewhere."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def squeezed(code):
    """Without comments and white space, which the pages may lay out in their own way."""
    return re.sub(r"\s+", "", re.sub(r"//.*", "", code))


def main():
    examples = [squeezed(path.read_text()) for path in (ROOT / "docs/examples").glob("*.cpp")]
    faults = []
    quoted = 0
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = page.read_text()
        for block in re.findall(r"```cpp\n(.*?)```", text, re.DOTALL):
            for paragraph in block.split("\n\n"):
                quoted += 1
                if not any(squeezed(paragraph) in example for example in examples):
                    faults.append(f"{page.name}: no example holds\n{paragraph}")
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", re.sub(r"```.*?```", "", text, flags=re.DOTALL)):
            if not (page.parent / link).exists():
                faults.append(f"{page.name}: there is no {link}")
    print("\n".join(faults) or f"{quoted} quotations are in the examples")
    return 1 if faults or quoted == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
