"""Table 1, rendered from the presets that the models run on."""

import pandas as pd

from knnlab.recommend.neighbours.family import PARTNERS, PRESETS, Member, preset
from knnlab.report.tables.table import Cell, Table

TITLES = {
    "user_based": "user-based, cosine",
    "item_based_unnormalised": "item-based, cosine, SNorm−",
    "item_based": "item-based, cosine, SNorm+",
    "kunn": "KUNN",
}


def family_table() -> Table:
    rows = [[Cell(TITLES[name], name == "kunn"), *_functions(preset(name))] for name in PRESETS]
    columns = ["L", "N", "S", "W", "p_g", "k_U", "k_I"]
    data = pd.DataFrame([[cell.text for cell in row[1:]] for row in rows], columns=columns)
    data.insert(0, "algorithm", list(PRESETS))
    header = [Cell("algorithm"), *(Cell(name, tex=f"${name}$") for name in columns)]
    return Table("Table 1. The algorithms as choices of L, N, G and S", data, header, rows, keys=0)


def _functions(member: Member) -> list[Cell]:
    local = Cell(
        member.local, tex="$" + "".join(f"R_{{{r[2:]}}}" for r in member.local.split()) + "$"
    )
    terms = " + ".join(
        ("" if weight == 1 else f"{weight:g} ") + f"|KNN({role}) ∩ {{{PARTNERS[role]}}}|"
        for role, weight in member.neighbourhoods.items()
    )
    tex = terms.replace("{", r"\{").replace("}", r"\}").replace("∩", r"\cap")
    rescale = "1" if member.rescale == "none" else f"S_{member.rescale}({member.rescale})"
    exponents = {role: p for role in PARTNERS if (p := getattr(member, f"p_{role}"))}
    weight = Cell(
        " ".join(f"c({role})^{p:g}" for role, p in exponents.items()),
        tex="$" + "".join(f"c({role})^{{{p:g}}}" for role, p in exponents.items()) + "$",
    )
    sizes = [
        Cell(f"≤ |{name}|", tex=rf"$\leq |{name}|$") if k else Cell("0")
        for name, k in (("U", member.k_users), ("I", member.k_items))
    ]
    return [
        local,
        Cell(terms, tex=f"${tex}$"),
        Cell(rescale, tex=f"${rescale}$"),
        weight,
        Cell(str(member.p_g)),
        *sizes,
    ]
