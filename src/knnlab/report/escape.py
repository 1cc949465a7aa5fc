"""Keeping users' text as text in Markdown, LaTeX and spreadsheets."""

import re

GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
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
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≈": r"$\approx$",
    "→": r"$\to$",
    "∞": r"$\infty$",
    "√": r"$\surd$",
    **{char: f"$\\{name}$" for char, name in zip(GREEK, GREEK_NAMES.split(), strict=True)},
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
