"""Named values, and the JSON that ``results.json`` and ``report solve --json`` share."""

import hashlib
import json
import platform
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from derive import digits
from derive.certified import Certified
from derive.decimals import Value
from derive.errors import InputError
from derive.inputs import one_line, quote

FILE_NAME = "results.json"
FORMAT = 1
_SECTIONS = {"request": object, "versions": str, "values": dict, "files": str}
_PACKAGES = (
    "stopping-games",
    "sympy",
    "mpmath",
    "python-flint",
    "scipy",
    "numpy",
    "matplotlib",
    "jinja2",
    "fonttools",
    "markdown-it-py",
    "latex2mathml",
)


def kind(value: Value) -> str:
    return "certified" if isinstance(value, Certified) else "exact"


def versions() -> dict[str, str]:
    system = {
        "python": platform.python_version(),
        "platform": f"{sys.platform}-{platform.machine()}",
    }
    return {package: metadata.version(package) for package in _PACKAGES} | system


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def entry(value: Value, places: int) -> dict[str, str]:
    if isinstance(value, Certified):
        return {"kind": kind(value), "decimal": str(value)}
    decimal = digits.decimal(value, 0 if isinstance(value, int) else places)
    return {"kind": kind(value), "exact": digits.ratio(value), "decimal": decimal}


def dumps(
    request: dict[str, Any],
    values: Mapping[str, Value],
    files: Mapping[str, bytes],
    unsolved: Mapping[str, str] | None = None,
) -> str:
    document = {
        "format": FORMAT,
        "request": request,
        "versions": versions(),
        "values": {name: entry(value, int(request["digits"])) for name, value in values.items()},
        **({"unsolved": unsolved} if unsolved else {}),
        "files": {name: fingerprint(content) for name, content in sorted(files.items())},
    }
    return json.dumps(document | {"checksum": _checksum(document)}, indent=2) + "\n"


def is_intact(document: Mapping[str, Any]) -> bool:
    """Whether a stored document says what its build wrote, however it is laid out."""
    if "checksum" not in document:  # 0.1.0 wrote none, so only an added key shows
        return document.keys() == {"format", *_SECTIONS}
    content = {key: part for key, part in document.items() if key != "checksum"}
    return bool(document["checksum"] == _checksum(content))


def _checksum(content: Mapping[str, Any]) -> str:
    return fingerprint(json.dumps(content, sort_keys=True).encode())


def load(path: Path) -> dict[str, Any]:
    """A stored document whose outline has been checked."""
    place = one_line(str(path))
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(
            place, f"cannot be read: {error.strerror}. Build a report first."
        ) from None
    except (ValueError, RecursionError):
        raise damaged(path, "it is not valid JSON") from None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise damaged(path, "it has no format number")
    if version > FORMAT:
        problem = f"format {quote(version)} is newer than this version reads, which is {FORMAT}."
        raise InputError(place, f"{problem} Upgrade stopping-games.")
    for section, inner in _SECTIONS.items():
        table = document.get(section)
        if not isinstance(table, dict) or not all(isinstance(v, inner) for v in table.values()):
            raise damaged(path, f'"{section}" is missing or misshapen')
    return dict(document)


def damaged(path: Path, cause: str) -> InputError:
    return InputError(one_line(str(path)), f"the file is damaged: {cause}. Build the report again.")
