"""Jinja2, set up for each format so that users' text stays text."""

from pathlib import Path

import jinja2

from knnlab.report import escape

_HTML = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_MARKDOWN = _HTML.overlay(autoescape=False)
_MARKDOWN.filters["markdown"] = escape.markdown
_LATEX = _HTML.overlay(  # braces are LaTeX's own
    autoescape=False,
    block_start_string="<%",
    block_end_string="%>",
    variable_start_string="<<",
    variable_end_string=">>",
    comment_start_string="<#",
    comment_end_string="#>",
)
_BY_SUFFIX = {".html": _HTML, ".md": _MARKDOWN, ".tex": _LATEX}


def render(template: str, **values: object) -> str:
    return _BY_SUFFIX[Path(template).suffix].get_template(template).render(values)
