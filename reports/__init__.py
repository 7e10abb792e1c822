"""Reports that show why an answer is right, and verdicts on published figures."""

from reports.building import Report, build
from reports.claims.judging import Judgement, judge
from reports.errors import CheckError, OutputError

__all__ = ["CheckError", "Judgement", "OutputError", "Report", "build", "judge"]
