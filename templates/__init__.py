"""The text and the styles of reports. It is installed as ``reports.templates``."""
