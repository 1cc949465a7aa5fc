"""The report as a page that needs no other file."""

import base64
import re
from collections.abc import Iterable, Mapping
from itertools import groupby, product
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from knnlab.report import generated, names, printed
from knnlab.report.claims import Judged
from knnlab.report.contents import Item
from knnlab.report.exhibits.base import FIGURE
from knnlab.report.results import Results
from knnlab.report.standard import datasets, leads, scores
from knnlab.report.tables.table import Table
from knnlab.report.templating import render
from knnlab.report.verdicts import INCONCLUSIVE, LEVEL, NOT_RUN, REFUTED, SUPPORTED

TONES = {SUPPORTED: "holds", INCONCLUSIVE: "noise", REFUTED: "fails", NOT_RUN: ""}
PIXELS = 135  # to the inch of a figure


class Page(NamedTuple):
    results: Results
    findings: list[Judged]
    rules: list[str]
    items: list[Item]
    methods: list[str]  # paragraphs
    files: Mapping[str, Path]

    def parts(self, folder: str) -> dict[str, str]:
        """The answer and the rest, as HTML that finds the study's files in `folder`."""
        results = self.results
        sections: dict[str, list[dict[str, object]]] = {}
        for item in self.items:
            if item.section and (shown := self._shown(item)):
                sections.setdefault(item.section, []).append(shown)
        tables = [item.content for item in self.items if isinstance(item.content, Table)]
        values = {
            "study": results.study,
            "folder": folder,
            "generated": generated.label(results.setups),
            "sections": sections,
        }
        answer = render(
            "answer.html",
            **values,
            claims=_by_claim(self.findings),
            rules=self.rules,
            leads_title=leads.title(results),
            leads=[_drawn(results, panel) for panel in leads.by_panel(results)],
            leads_notes=[leads.CAPTION, *scores.stand_in(results)],
            absences=scores.absences(results),
            links=self._links("claims"),
            leads_links=self._links("leads"),
            printed=[*printed.beside(results), *(t for t in tables if t.is_headline and t.rows)],
            main=next(item.content for item in self.items if item.name == "table"),
        )
        warnings = [*_below_popularity(results), *datasets.warnings(results)]
        details = render("details.html", **values, warnings=warnings, methods=self.methods)
        return {"answer": answer, "details": details}

    def _links(self, name: str) -> list[str]:
        return [file for file in self.files if file.rpartition(".")[0] == name]

    def _shown(self, item: Item) -> dict[str, object] | None:
        links = self._links(item.name)
        if isinstance(item.content, Table) and item.content.rows:
            if item.name == "table":
                links.append("table_column.tex")
            return {"table": item.content, "links": [f for f in links if not f.endswith(FIGURE)]}
        if isinstance(item.content, Figure) and f"{item.name}.png" in links:
            return {
                "png": base64.b64encode(self.files[f"{item.name}.png"].read_bytes()).decode(),
                "name": item.name,
                "width": round(item.content.get_figwidth() * PIXELS),
                "caption": item.content.get_label(),
                "links": [file for file in links if not file.endswith((".md", ".tex"))],
            }
        return None


def _below_popularity(results: Results) -> list[str]:
    """Warnings, as a model that loses to a list of the most liked items is often set up wrongly."""
    lines = []
    for setup in results.setups:
        if (measure := results.headline(setup)) not in results.tested(setup):
            continue
        popular, chance = results.of_class(setup, "Popularity"), results.of_class(setup, "Random")
        others = [name for name in results.ran(setup) if name not in popular + chance]
        for name, baseline in product(others, popular[:1]):
            test = results.compare(setup, measure, name, baseline)
            if test.lead < 0 and test.p < LEVEL:  # one run is no verdict, but is worth a warning
                lines.append(
                    f"{results.labels[name]} on {results.dataset_labels[setup.name]}: "
                    f"{'its one run' if test.runs == 1 else 'it'} is significantly below "
                    f"popularity in {results.label_of(measure)} "
                    f"({names.short(test.difference, 4, '+')}, p {names.p_value(test.p)}). "
                    "Check its parameters and training, and run `knnlab check` on it."
                )
    return lines


def _by_claim(findings: Iterable[Judged]) -> list[dict[str, object]]:
    """Each claim with its evidence, and with the datasets that share each finding."""
    claims: list[dict[str, object]] = []
    for (_, says), group in groupby(findings, lambda found: (found.claim, found.says)):
        own, shared = list(group), dict[tuple[str, str], list[str]]()
        for found in sorted(own, key=lambda found: list(TONES).index(found.finding)):
            word = found.verdict if found.finding == NOT_RUN else found.finding  # with its reason
            shared.setdefault((word, TONES[found.finding]), []).append(found.label)
        evidence = [found for found in own if found.evidence or found.finding != NOT_RUN]
        claims.append({"says": says, "findings": shared, "evidence": evidence})
    return claims


def _drawn(results: Results, panel: leads.Panel) -> dict[str, object]:
    """A panel with its values as percentages of its width, so that it fits any screen."""
    low, high = panel.limits

    def at(value: float) -> str:
        return f"{100 * (value - low) / (high - low):.1f}%"

    ticks = [round(x, 10) for x in MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(low, high)]
    rows = [
        {
            "rival": results.labels[test.baseline],
            "tone": leads.tone(test),
            "mean": at(test.difference),
            "interval": (at(test.low), at(test.high)) if test.low <= test.high else None,
            "text": names.short(test.difference, 4 if high - low < 0.05 else 3, "+"),
            "p": names.p_value(test.p),
        }
        for test in panel.tests
    ]
    labelled = [(at(x), _tick(x)) for x in ticks if low <= x <= high]
    return {"panel": panel, "zero": at(0), "ticks": labelled, "rows": rows}


def study_page(page: Page, provenance: Mapping[str, Any]) -> str:
    study = page.results.study
    description = study.model_dump(mode="json", exclude={"files"}, exclude_defaults=True)
    return render(
        "study.html",
        title=study.title,
        **page.parts(""),
        provenance={**provenance, "datasets": datasets.sources(page.results)},
        settings=yaml.safe_dump(description, default_flow_style=None, sort_keys=False),
    )


def _tick(value: float) -> str:
    """Without the leading zero, as in the tables, which leaves room on a narrow axis."""
    return re.sub(r"^(−?)0\.", r"\1.", f"{value + 0:g}".replace("-", "−"))
