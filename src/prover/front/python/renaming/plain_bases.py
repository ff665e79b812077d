"""Prints plain_bases.txt from the libraries of some Pythons: `python3 plain_bases.py LIB... > plain_bases.txt`."""

import ast
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

# Their classes ask an heir for no name that they do not spell. `bases.rs` lists what they are imported as.
SOURCES = """_collections_abc _pyio asyncio/protocols collections/__init__ contextlib http/client io
    json/decoder json/encoder logging/__init__ logging/handlers queue socketserver subprocess threading
    unittest/async_case unittest/case""".split()
# Only the C code of `io` has these.
NATIVE = {"_dealloc_warn", "_finalizing"}


def names_in(source: Path) -> Iterator[str]:
    for node in ast.walk(ast.parse(source.read_bytes())):
        match node:
            case ast.Attribute(attr=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                yield name
            case ast.Constant(value=str(name)) if name.isidentifier():
                yield name
            case ast.ClassDef(body=body):
                values = (part for line in body if isinstance(line, ast.Assign) for part in ast.walk(line))
                yield from (part.id for part in values if isinstance(part, ast.Name))


def main() -> None:
    libraries = [Path(folder) for folder in sys.argv[1:]]
    found = {name for folder in libraries for module in SOURCES for name in names_in(folder / f"{module}.py")}
    print("# Made by plain_bases.py from", ", ".join(folder.name for folder in libraries) + ".")
    print(textwrap.fill(" ".join(sorted(name for name in found | NATIVE if not name.startswith("__"))), 120))


if __name__ == "__main__":
    main()
