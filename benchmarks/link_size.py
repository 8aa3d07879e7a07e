"""Count the linker's lines and its hand-set numbers.

    python benchmarks/link_size.py src/castlist/link

A hand-set number is any numeric literal but these: 0, 1, 2 and 0.5; guards against dividing by
zero (1e-5 or less); an index, a shape, a count of digits or bits; and a block size, written `2**n`.
"""

import ast
import sys
from pathlib import Path

_SHAPING = ("round", "reshape", "zeros", "full", "empty")


def hand_set(node):
    """The numbers under a node of the syntax tree."""
    match node:
        case ast.Constant(value=int() | float() as value):
            if value not in (0, 1, 2, 0.5, 0xFFFFFFFF) and value > 1e-5:
                yield value
        case ast.BinOp(left=ast.Constant(value=2), op=ast.Pow(), right=ast.Constant()):
            pass
        case ast.BinOp(left=kept, op=ast.LShift() | ast.RShift()) | ast.Subscript(value=kept):
            yield from hand_set(kept)
        case ast.Call(func=ast.Name(id="round"), args=[kept, *_]):
            yield from hand_set(kept)
        case ast.Call(func=ast.Attribute(attr=name, value=kept)) if name in _SHAPING:
            yield from hand_set(kept)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from hand_set(child)


def numbers(folder):
    files = sorted(folder.rglob("*.py"))
    return {
        file.name: own for file in files if (own := list(hand_set(ast.parse(file.read_text()))))
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    counts = {name: len(own) for name, own in numbers(folder).items()}
    lines = sum(len(file.read_text().splitlines()) for file in folder.rglob("*.py"))
    print(f"{lines} lines, {sum(counts.values())} hand-set numbers: {counts}")
