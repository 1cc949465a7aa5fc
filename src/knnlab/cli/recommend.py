"""The command recommend."""

import csv
import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from dataclasses import fields
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from knnlab.advice import Advice, advise
from knnlab.cli import parameters
from knnlab.data.datasets import Ratings
from knnlab.data.files import split_member
from knnlab.data.own_ratings import RatingOptions, read_names, read_ratings
from knnlab.errors import InputError, nearest
from knnlab.evaluate import models
from knnlab.report.escape import spreadsheet

MODELS = {
    "kunn": "KUNN",
    "user_based": "UserKNN",
    "item_based": "ItemKNN",
    "ub_ib": "UserItemEnsemble",
    "unified": "UnifiedKNN",
    "rp3beta": "RP3beta",
    "ease": "EASE",
    "wrmf": "WRMF",
    "bprmf": "BPRMF",
    "pop": "Popularity",
}
REASONS_PRINTED = 3


def log(*lines: str) -> None:
    print(*lines, sep="\n", file=sys.stderr)


def run(arguments: Namespace) -> None:
    model = _model(arguments.model, parameters.parse(arguments.param))
    try:
        _check_output(arguments)
        ratings = _read(arguments)
        items = arguments.items
        advice = advise(
            ratings,
            model,
            users=arguments.user and [user.strip() for user in arguments.user],
            items=None
            if items is None
            else [item.strip() for item in next(csv.reader([items])) or [""]],
            n=arguments.n,
            explain=arguments.explain,
            like_from=arguments.like_from,
            log=log,
        )
        if arguments.output:
            _write(advice, ratings.names, arguments.explain, arguments.output)
        else:
            _print(advice, ratings.names)
    except InputError as error:  # the readers name options as the config does
        message = re.sub(r"`(\w+)`", lambda option: "--" + option[1].replace("_", "-"), str(error))
        raise InputError(message) from error


def _model(name: str, point: dict[str, Any]) -> Any:
    if "." not in name and name.lower() not in MODELS and name not in MODELS.values():
        raise InputError(f"There is no model '{name}'. {nearest(name, MODELS)}")
    make = models.load(MODELS.get(name.lower(), name))
    model = models.build(make, models.seeded(make, point, 0))
    if not (hasattr(model, "fit") and hasattr(model, "scores")):
        raise InputError(f"{name} needs the methods fit and scores.")
    return model


def _check_output(arguments: Namespace) -> None:
    if output := arguments.output:
        inputs = [split_member(name)[0] for name in (arguments.ratings, arguments.names) if name]
        if output.resolve() in [Path(name).resolve() for name in inputs]:
            raise InputError(f"`output` would overwrite the input file {output}.")
        if not output.parent.is_dir() or (output.exists() and not output.is_file()):
            raise InputError(
                f"`output` must be a file in a folder that exists, and {output} is not."
            )


def _read(arguments: Namespace) -> Ratings:
    given = vars(arguments) | {"header": arguments.header and arguments.header == "true"}
    options = RatingOptions(
        **{f.name: given[f.name] for f in fields(RatingOptions) if given[f.name] is not None}
    )
    rated, summary = read_ratings(arguments.ratings, options)
    ratings = Ratings.of(rated)
    log(summary, ratings.summary())
    if arguments.names:
        ratings.names = read_names(arguments.names, options)
        log(f"{len(ratings.names.keys() & ratings.items):,} items have names in {arguments.names}")
    return ratings


def _reasons(shares: Iterable[tuple[str, float]], names: dict[str, str], digits: int) -> list[str]:
    return [f"{names.get(item, item)} {share:.{digits}%}" for item, share in shares]


def _print(advice: Iterable[Advice], names: dict[str, str]) -> None:
    is_empty = True
    for user, group in groupby(advice, lambda row: row.user):
        rows, is_empty = list(group), False
        titles = [f"{names[r.item]} [{r.item}]" if r.item in names else r.item for r in rows]
        print("For someone who likes those items:" if user is None else f"For user {user}:")
        for row, title in zip(rows, titles, strict=True):
            basis = f"{row.score:.4g}" if row.basis == "model" else "popular (not personal)"
            print(f"{row.rank:4}. {title:{max(map(len, titles))}}  {basis}")
            if row.because:
                reasons = _reasons(islice(row.because.items(), REASONS_PRINTED), names, 0)
                more = len(row.because) - len(reasons)
                print(
                    f"      because you liked {', '.join(reasons)}"
                    + f" and {more} more" * bool(more)
                )
    if is_empty:
        log("Nothing to recommend: every item that anyone prefers has been rated already.")


def _write(advice: Iterable[Advice], names: dict[str, str], explain: bool, output: Path) -> None:
    columns = [
        "user",
        "rank",
        "item",
        *["name"] * bool(names),
        "score",
        "basis",
        *["because"] * explain,
    ]
    with TemporaryDirectory(dir=output.parent, prefix=".partial-") as scratch:
        partial = Path(scratch, output.name)
        with partial.open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(columns)
            for row in advice:
                cells = row._asdict() | {
                    "name": names.get(row.item),
                    "score": f"{row.score:.6g}" if row.basis == "model" else "",
                    "because": "; ".join(_reasons(row.because.items(), names, 1)),
                }
                writer.writerow(spreadsheet(cells[column]) for column in columns)
        partial.replace(output)
    log(f"wrote {output}")
