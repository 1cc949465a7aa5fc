"""The command predict, and fit for a classifier."""

from argparse import Namespace
from math import isnan
from pathlib import Path

import pandas as pd

from knnlab.cli import parameters, reading_flags
from knnlab.cli.reading_flags import log_with_flags
from knnlab.core.errors import InputError
from knnlab.serve.classifier import file, fitting, new_rows
from knnlab.serve.classifier.fitted import load_classifier
from knnlab.serve.classifier.predictions_file import NO_KNOWN_WORD, in_words
from knnlab.serve.output import log

REASONS_PRINTED = 3


def fit(arguments: Namespace) -> None:
    data, *others = arguments.file
    if others:
        raise InputError("A classifier is fitted to one file. Join these into one.")
    if arguments.tune:
        raise InputError(
            "`tune` is for recommenders. A study chooses a classifier's parameters: set one up "
            "with knnlab init --data, run it, and give its results as `study`."
        )
    file.require_free(arguments.output, arguments.force)
    point, given = parameters.parse(arguments.param), reading_flags.given_with_classes(arguments)
    study = arguments.study, arguments.algorithm, arguments.dataset, arguments.same_reading
    fitted = fitting.fitted(data, arguments.model, point, *study, given, log_with_flags)
    fitted.save(arguments.output, force=arguments.force)
    log(f"wrote {arguments.output}")


def predict(arguments: Namespace) -> None:
    fitted = load_classifier(arguments.saved)
    if arguments.output and arguments.output.resolve() == arguments.saved.resolve():
        raise InputError(f"`output` would overwrite the classifier {arguments.saved}.")
    log(f"loaded {repr(fitted).strip('<>')}")
    found = fitted.predict(
        Path(arguments.file[0]),
        explain=arguments.explain,
        output=arguments.output,
        force=arguments.force,
        **reading_flags.used(arguments, new_rows.OPTIONS),
    )
    log(f"classified {len(found):,} rows")
    if unknown := found.share.isna().sum():
        log(f"{unknown:,} of them had no known word, and got the most common class and no share")
    if arguments.output:
        log(f"wrote {arguments.output}")
    else:
        _print(found)


def _print(found: pd.DataFrame) -> None:
    width = max((len(str(name)) for name in found.predicted), default=0)
    for row in found.itertuples():
        share = NO_KNOWN_WORD if isnan(row.share) else f"{row.share:.0%} of the vote"
        print(f"{row.row:>4}. {row.predicted!s:{width}}  {share}")
        for reason in getattr(row, "because", [])[:REASONS_PRINTED]:
            link = "because of" if reason["class"] == row.predicted else "in spite of"
            print(f"      {link} {in_words(reason)}")
