"""The report: one HTML page that holds its own style, script and data.

Python words and rounds every figure, a module for each section. The scripts in assets/ only lay them out.
"""

from sqltree.present.report.page import REPORT_MARK, to_html

__all__ = ["REPORT_MARK", "to_html"]
