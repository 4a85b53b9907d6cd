"""A model for people: text, drawings and the report. Nothing here runs SQL."""

from sqltree.present.graphs import to_dot, to_mermaid
from sqltree.present.nested import to_dict, to_json
from sqltree.present.report import REPORT_MARK, Given, plotted_features, to_html
from sqltree.present.svg import notebook_svg, to_svg
from sqltree.present.text import rules_text, to_rich, to_text

__all__ = [
    "REPORT_MARK",
    "Given",
    "notebook_svg",
    "plotted_features",
    "rules_text",
    "to_dict",
    "to_dot",
    "to_html",
    "to_json",
    "to_mermaid",
    "to_rich",
    "to_svg",
    "to_text",
]
