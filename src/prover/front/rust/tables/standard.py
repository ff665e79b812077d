"""Writes the tables of the standard library from the documentation that rustup installs.

Run it in this folder: python3 standard.py "$(rustc --print sysroot)/share/doc/rust/html/std"
"""

import collections
import pathlib
import re
import sys
import textwrap

UNSTABLE = {"simd", "intrinsics", "arch", "bstr", "range", "pattern"}
MEMBER = re.compile(r'id="(?:tymethod|method|associatedconstant)\.(\w+)"')

root = pathlib.Path(sys.argv[1])
traits, methods = collections.defaultdict(set), set()
for page in root.rglob("*.*.html"):
    kind, name = page.name.split(".")[:2]
    modules = page.relative_to(root).parts[:-1]
    if kind not in ("trait", "struct", "enum", "primitive") or UNSTABLE & set(modules):
        continue
    own = re.split(r'id="(?:foreign-impls|implementors|trait-implementations)"', page.read_text())[0]
    methods |= set(MEMBER.findall(own))
    members = MEMBER.findall(own.split('id="implementations"')[0])
    if kind == "trait" and members:
        traits[f"std::{modules[0]}::{name}"].update(members)

rows = (f"{path} {' '.join(sorted(members))}\n" for path, members in sorted(traits.items()))
pathlib.Path("standard_traits.txt").write_text("".join(rows))
pathlib.Path("standard_methods.txt").write_text(textwrap.fill(" ".join(sorted(methods)), 200) + "\n")
