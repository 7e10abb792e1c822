"""Writing a report's files all together or not at all, beside files that are not ours.

The folder may hold an earlier report, some of which somebody may have edited since.
"""

import errno
import os
import re
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from derive.errors import InputError, note
from derive.inputs import one_line
from reports.errors import OutputError
from reports.store import results

_STAGING = ".stopping-games-staging"
_LOCK = ".stopping-games-lock"
# What a file system without locks answers. On macOS the last two differ.
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP)
MARK = "Written by stopping-games"
OWN_NAME = re.compile(
    r"report\.(md|tex|html|pdf)|(values|fragment)\.tex|figures/[\w-]+\.(svg|pdf)", re.ASCII
)


def require_folder(folder: Path) -> None:
    """Fail before any work is done if ``folder`` cannot be one."""
    for path in (folder, *folder.parents):
        if os.path.lexists(path) and not path.is_dir():
            raise OutputError(
                f"{one_line(str(path))} is a file, not a folder. Choose another --out."
            )


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Replace the previous report. Whatever has been edited in it is kept, with a note."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _locked(folder), _signals_held():
            previous = Previous(folder)
            edits = previous.edits(files)
            stale = previous.stale(files)
            # The copies go in first, so that not even a power cut comes between them and an edit.
            kept = {edit.kept_as: (folder / edit.name).read_bytes() for edit in edits}
            staging = folder / _STAGING
            shutil.rmtree(staging, ignore_errors=True)  # left by a build that was killed
            try:
                _swap(folder, _stage(staging, folder, {**kept, **files}, stale))
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        reason = f"cannot write to {one_line(str(folder))}: {error.strerror or error}."
        raise OutputError(f"{reason} Any previous report there is unchanged.") from None
    for edit in edits:
        verb = "was" if edit.is_certain else "may have been"
        note(
            one_line(str(folder / edit.name)),
            f"this file {verb} edited after the last build, so it is kept as "
            f"{one_line(str(folder / edit.kept_as))}.",
        )


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Let one build at a time use the folder.

    The lock is in the folder and open to all, so that it holds for every user and machine that
    shares the folder.
    """
    from filelock import FileLock

    path = folder / _LOCK
    lock = FileLock(path, mode=0o666)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
    try:
        yield
    finally:
        # Removed while it is held, so a waiting build starts over with a new file. Windows
        # refuses this, and there filelock removes it.
        with suppress(OSError):
            path.unlink()
        lock.release()


def _stage(
    staging: Path, folder: Path, files: Mapping[str, bytes], stale: list[str]
) -> list[tuple[str, Path | None, Path | None]]:
    """Do all that needs disk space. Each name gets its new file and its old one, if it has them."""
    staging.mkdir()
    plan = []
    for number, name in enumerate([*stale, *files]):
        new = old = None
        if name in files:
            new = staging / f"new-{number}"
            with new.open("wb") as stream:
                stream.write(files[name])
                stream.flush()
                os.fsync(stream.fileno())
        if (folder / name).exists():
            old = Path(shutil.copy2(folder / name, staging / f"old-{number}"))
        plan.append((name, new, old))
    return plan


def _swap(folder: Path, plan: list[tuple[str, Path | None, Path | None]]) -> None:
    def put(name: str, source: Path | None) -> None:
        if source:
            (folder / name).parent.mkdir(exist_ok=True)
            source.replace(folder / name)
        else:
            (folder / name).unlink()

    done = []
    try:
        for name, new, old in plan:
            put(name, new)
            done.append((name, old))
    except BaseException:
        for name, old in reversed(done):
            put(name, old)
        raise


@contextmanager
def _signals_held() -> Iterator[None]:
    """Deliver Ctrl-C and termination only after the files are in place."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    caught: list[int] = []
    held = [getattr(signal, name, None) for name in ("SIGINT", "SIGTERM", "SIGHUP")]
    handlers = {
        s: signal.signal(s, lambda number, _: caught.append(number))
        for s in held
        if s and signal.getsignal(s) is not None
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if caught:
            signal.raise_signal(caught[0])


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
