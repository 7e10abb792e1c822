"""Running whichever TeX engine is installed."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from derive.inputs import one_line
from reports.errors import OutputError

NO_ENGINE = (
    "no TeX engine was found, so report.tex was written but not compiled. Install TeX Live "
    "(on Debian, texlive-latex-recommended) or Tectonic."
)
_FLAGS = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
_LOG_LINES = 8


def commands() -> list[list[str]]:
    """The commands that turn report.tex into a PDF, or none."""
    if shutil.which("pdflatex"):
        return [["pdflatex", *_FLAGS]] * 2  # long tables settle their widths on the second run
    return [["tectonic", "--untrusted", "--keep-logs"]] if shutil.which("tectonic") else []


def compile_report(files: Mapping[str, bytes]) -> bytes:
    """Compile in a folder of its own, so that TeX's by-products never reach the user's."""
    try:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for file, content in files.items():
                (folder / file).parent.mkdir(exist_ok=True)
                (folder / file).write_bytes(content)
            for command in commands():
                _run(command, folder)
            return (folder / "report.pdf").read_bytes()
    except OSError as error:
        raise OutputError(f"the PDF could not be made: {error.strerror or error}.") from None


def _run(command: list[str], folder: Path) -> None:
    finished = subprocess.run(
        [*command, "report.tex"],
        cwd=folder,
        env=os.environ | {"SOURCE_DATE_EPOCH": "0"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if finished.returncode:
        log = folder / "report.log"
        text = (log.read_bytes() if log.exists() else finished.stdout).decode(errors="replace")
        lines = [line for line in map(one_line, text.splitlines()) if line]
        first = next((i for i, line in enumerate(lines) if line.startswith("!")), -_LOG_LINES)
        excerpt = "".join(f"\n  {line}" for line in lines[first:][:_LOG_LINES])
        raise OutputError(f"{command[0]} failed, so nothing was written. Its log says:{excerpt}")
