"""What a folder holds of an earlier report, and which of it somebody has edited since."""

import os
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from derive.errors import InputError
from derive.inputs import one_line
from reports.errors import OutputError
from reports.store import results

MARK = "Written by stopping-games"
OWN_NAME = re.compile(
    r"report\.(md|tex|html|pdf)|(values|fragment)\.tex|figures/[\w-]+\.(svg|pdf)", re.ASCII
)


class Edit(NamedTuple):
    """A file that a build would overwrite, and the free name under which to keep it."""

    name: str
    kept_as: str
    is_certain: bool  # False if there is no fingerprint to tell by


class Previous:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.fingerprints: dict[str, str] = {}
        self.are_results_intact = False
        try:
            stored = results.load(folder / results.FILE_NAME)
        except InputError:
            return
        self.fingerprints = {n: f for n, f in stored["files"].items() if OWN_NAME.fullmatch(n)}
        self.are_results_intact = results.is_intact(stored)

    def stale(self, files: Mapping[str, bytes]) -> list[str]:
        """Its unchanged files that are no part of the new report."""
        return [name for name in self.fingerprints if name not in files and self._is_intact(name)]

    def edits(self, files: Mapping[str, bytes]) -> list[Edit]:
        """What writing ``files`` would destroy. It refuses to go over files that are not ours."""
        present = [name for name in files if os.path.lexists(self.folder / name)]
        contents = {name: self._read(name) for name in present}
        ours = {
            name
            for name, content in contents.items()
            if content is not None
            and (name in self.fingerprints or MARK.encode() in content or content == files[name])
        }
        if (ours or self.fingerprints) and contents.get(results.FILE_NAME) is not None:
            ours.add(results.FILE_NAME)  # even a damaged one
        for name in present:
            if name not in ours:
                path = one_line(str(self.folder / name))
                raise OutputError(
                    f"{path} was not written by a build. Move it, or choose another --out."
                )
        return [
            Edit(name, self._free_name(name), is_certain=name in self.fingerprints)
            for name, content in contents.items()
            if content != files[name] and not self._is_intact(name)
        ]

    def _read(self, name: str) -> bytes | None:
        path = self.folder / name
        return path.read_bytes() if path.is_file() else None

    def _is_intact(self, name: str) -> bool:
        if name == results.FILE_NAME:
            return self.are_results_intact
        content = self._read(name)
        return content is not None and results.fingerprint(content) == self.fingerprints.get(name)

    def _free_name(self, name: str) -> str:
        """report.edited.md, then report.edited-2.md. No build writes or removes such a name."""
        path = PurePosixPath(name)
        tags = ("edited" if number == 1 else f"edited-{number}" for number in count(1))
        names = (str(path.with_suffix(f".{tag}{path.suffix}")) for tag in tags)
        return next(free for free in names if not os.path.lexists(self.folder / free))
