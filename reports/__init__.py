"""Reports that show why an answer is right, and verdicts on published figures."""

from reports.building import Report, build
from reports.errors import CheckError, OutputError
from reports.judging import Judgement, judge

__all__ = ["CheckError", "Judgement", "OutputError", "Report", "build", "judge"]
