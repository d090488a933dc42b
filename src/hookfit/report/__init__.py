"""A screen's report: one page for its reviewers, an Excel workbook, and figures for slides."""

from hookfit.report.build import NOTEBOOK, OUTPUTS, write_report

__all__ = ["NOTEBOOK", "OUTPUTS", "write_report"]
