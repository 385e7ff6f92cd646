"""extract.py OUTPUT PAGE...: writes the pages' C++ blocks as one file, each in a namespace of its own."""

import json
import re
import sys
from pathlib import Path

DECLARATION = re.compile(r"RILL_|void |int main\(|rill::Task<")
# What a block needs of the build, by a word in it.
NEEDS = {"mpi::": "RILL_MPI", "Eigen": "RILL_EIGEN", "dlpack": "RILL_DLPACK", "cuda::": "RILL_NVCC", "cufft": "HAS_CUFFT"}


def translate(page: Path, first_line: int, block: str, number: int) -> str:
    """Paragraphs that declare something go before a function, which has the others."""
    declarations: list[str] = []
    statements: list[str] = []
    line = first_line
    in_main = False
    for paragraph in block.split("\n\n"):
        in_main = in_main or paragraph.startswith("int main(")
        text = re.sub(r"^#include .*", "", paragraph, flags=re.MULTILINE)
        is_declaration = in_main or DECLARATION.match(paragraph) is not None
        (declarations if is_declaration else statements).append(f"#line {line} {json.dumps(str(page))}\n{text}\n")
        line += paragraph.count("\n") + 2
    condition = " && ".join(["1", *(macro for word, macro in NEEDS.items() if word in block)])
    outside = "".join(declarations).replace("int main(", "void program(")
    return f"#if {condition}\nnamespace block{number} {{\n{outside}void run() {{\n{''.join(statements)}}}\n}}\n#endif\n"


def main() -> None:
    parts = ['#include "given.hpp"\n']
    for page in map(Path, sys.argv[2:]):
        text = page.read_text(encoding="utf-8")
        for found in re.finditer(r"^```cpp\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL):
            parts.append(translate(page, text.count("\n", 0, found.start(1)) + 1, found[1], len(parts)))
    Path(sys.argv[1]).write_text("".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main()
