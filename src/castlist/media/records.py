"""Reading JSON Lines: one record a line, each with an id of its own."""

from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, StrictInt, StrictStr, ValidationError, model_validator

from castlist.core.errors import CastlistError

LONGEST_LINE = 16_000_000
"""In characters: some 100,000 faces with landmarks."""


class Part(BaseModel):
    """A record or a piece of one. Unknown keys are the user's own, and are ignored."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _any_case(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {key.strip().lower(): value for key, value in values.items()}


class Record(Part):
    id: StrictStr | StrictInt


Kind = TypeVar("Kind", bound=Record)


def read_records(path: Path, kind: type[Kind]) -> dict[int, Kind]:
    """Each record by its line number. Blank lines are passed over; an error names the line."""
    records: dict[int, Kind] = {}
    seen: dict[str, int] = {}
    with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            try:
                if len(line) > LONGEST_LINE:
                    raise ValueError(f"longer than {LONGEST_LINE:,} characters")
                if line.isspace():
                    continue
                record = kind.model_validate_json(line.rstrip().encode())
                if (first := seen.setdefault(str(record.id), number)) != number:
                    raise ValueError(f"the id {record.id} is also on line {first}")
            except ValueError as error:
                raise CastlistError(f"{path}, line {number}: {_cause(error)}") from None
            records[number] = record
    return records


def _cause(error: ValueError) -> str:
    if isinstance(error, UnicodeError):
        return "not UTF-8 text; save the file as UTF-8"
    if not isinstance(error, ValidationError):
        return str(error)
    fault = error.errors()[0]
    if fault["type"] == "json_invalid":
        cause = fault["ctx"]["error"].replace("line 1 ", "")
        return f"not JSON ({cause}); each line should be one whole UTF-8 JSON object"
    if fault["loc"][:1] == ("id",):
        return "id: should be there, as text or a whole number"
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"])
    reason = fault["msg"].removeprefix("Input ").removeprefix("Value error, ")
    reason = "missing" if fault["type"] == "missing" else reason
    return f"{key.lstrip('.')}: {reason}" if key else reason
