"""Keeping users' text as text in Markdown, LaTeX and spreadsheets."""

import re

LATEX = {
    **{char: "\\" + char for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # at the start of a row, these two would be arguments of the \\ before it
    "*": "{*}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "†": r"\dag{}",
}
FORMULA = re.compile(r"[=@\t\r]|[+-](?![\d.]*(e[+-]?\d+)?$)")


def latex(text: str) -> str:
    return "".join(LATEX.get(char, char) for char in " ".join(text.split()))


def markdown(text: str) -> str:
    return re.sub(
        r"[\\`*\[\]|$]|<(?! )|&(?=[\w#]+;)|(?<![^\W_])_|_(?![^\W_])",
        r"\\\g<0>",
        " ".join(text.split()),
    )


def spreadsheet(value: object) -> object:
    """The value, after an apostrophe if it is text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value
