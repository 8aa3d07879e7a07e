"""Results on stdout; messages and progress on stderr. Users' text is never read as markup."""

import json
import logging
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from castlist.core.progress import Progress, silent

LINES_AT_ONCE = 2_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Keep a caption or a file name from sending escape codes to the terminal."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text)


def count(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def show(result: str) -> None:
    print(printable(result))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def ask_first(question: str, if_not: str) -> None:
    """Before what cannot be undone. Anything but a yes ends the command."""
    print(f"{question} This cannot be undone. [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        say(f"\n{if_not}")
        raise SystemExit(1)


def show_json(result: object) -> None:
    show(_json(result))


def show_json_list(items: Iterable[object]) -> None:
    """As `show_json`, but a long list starts to show before its end is known."""
    rest, opening = iter(items), "["
    while some := list(islice(rest, LINES_AT_ONCE)):
        print(opening + _json(some)[1:-2], end="", flush=True)
        opening = ","
    show("[]" if opening == "[" else "\n]")


def _json(result: object) -> str:
    """What a terminal must not get is escaped, so that a path still reads back as it is."""
    dumped = json.dumps(result, ensure_ascii=False, indent=2, default=str)
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", dumped)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A long table shows a part at a time, and a column widens when a later part needs it."""
    rest = ([" ".join(str(cell).split()) for cell in row] for row in rows)
    lines, widths = [header, *islice(rest, LINES_AT_ONCE)], [0] * len(header)
    while lines:
        padded = []
        for number, column in enumerate(zip(*lines, strict=True)):
            widths[number] = width = max(widths[number], *(own := _widths(column)))
            padded.append([c + " " * (width - n) for c, n in zip(column, own, strict=True)])
        show("\n".join("  ".join(line).rstrip() for line in zip(*padded, strict=True)))
        sys.stdout.flush()
        lines = list(islice(rest, LINES_AT_ONCE))


def _widths(cells: Sequence[str]) -> list[int]:
    from rich.cells import cell_len

    return [len(cell) if cell.isascii() else cell_len(cell) for cell in cells]


class Messages(logging.Handler):
    """Shows the library's log records as plain lines."""

    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar with a rate and the time left for each thing counted, where stderr is a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.fields[rate]}"),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    tasks: dict[str, bars.TaskID] = {}

    def report(what: str, done: float, total: float) -> None:
        if what not in tasks:
            tasks[what] = display.add_task(printable(what), total=total, rate="")
        speed = display.tasks[tasks[what]].speed
        rate = f"{speed:,.1f}/s" if speed else ""
        display.update(tasks[what], completed=done, total=total, rate=rate)

    with display:
        yield report
