"""Reports that show why an answer is right, and verdicts on published figures."""

from reports.builder import Report, build, preview
from reports.claims.judgements import Judgement, judge
from reports.errors import CheckError, OutputError

__all__ = ["CheckError", "Judgement", "OutputError", "Report", "build", "judge", "preview"]
