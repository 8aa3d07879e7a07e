"""Work on long arrays, a block at a time and on several cores.

A block's temporary arrays stay in the processor's cache, and a large catalog's never all exist at
once. NumPy lets go of Python's lock while it works, so threads are enough.
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from castlist.arrays.sparse import blocks
from castlist.core.cores import cores

THREADS = 4
"""More would mostly wait for Python's own lock."""
_FEW_BLOCKS = 16
"""With fewer, starting the threads takes longer than they save."""

Result = TypeVar("Result")
Arrays = TypeVar("Arrays", bound=tuple[NDArray[Any], ...])


def in_blocks(work: Callable[[slice], Arrays], count: int, size: int = 2**15) -> Arrays:
    """Each of the arrays that `work` gives for the blocks of `count` rows, laid end to end."""
    if count <= size:
        return work(slice(0, count))
    parts = [list(part) for part in each_block(work, count, size)]
    joined = [np.concatenate([part.pop(0) for part in parts]) for _ in range(len(parts[0]))]
    return cast(Arrays, tuple(joined))


def each_block(work: Callable[[slice], Result], count: int, size: int) -> Iterator[Result]:
    """What `work` gives for each block of `count` rows, in order."""
    parts = list(blocks(count, size))
    return map(work, parts) if len(parts) < _FEW_BLOCKS else on_threads(work, parts)


def on_threads(work: Callable[[slice], Result], parts: Sequence[slice]) -> Iterator[Result]:
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1), ThreadPoolExecutor(min(cores(), THREADS)) as pool:
        yield from pool.map(work, parts)


def ahead(items: Iterator[Result], size: int) -> Iterator[list[Result]]:
    """So many items at a time. While the caller uses them, a thread makes the next."""
    with ThreadPoolExecutor(1) as pool:
        some = list(islice(items, size))
        while len(some) == size:
            following = pool.submit(lambda: list(islice(items, size)))
            yield some
            some = following.result()
        yield some
