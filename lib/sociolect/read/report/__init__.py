"""A study's results as static pages that work offline."""

from sociolect.read.report.folder import refresh_report, write_report

__all__ = ["refresh_report", "write_report"]
