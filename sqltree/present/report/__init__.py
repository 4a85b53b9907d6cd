"""The report: one HTML page that holds its own style, script and data.

Python computes and words the figures, in a module for each section. The scripts in assets/ lay them out.
"""

from sqltree.present.report.drivers import plotted_features
from sqltree.present.report.given import Given
from sqltree.present.report.page import REPORT_MARK, to_html

__all__ = ["REPORT_MARK", "Given", "plotted_features", "to_html"]
