"""The commands fit, update, recommend and similar."""

import warnings
from argparse import Namespace
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from knnlab.cli import parameters, reading_flags, showing
from knnlab.cli.reading_flags import as_flags, cells
from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.data.read.files import split_member
from knnlab.recommend.context import needs_of
from knnlab.serve import lists_file, model_file, output, reading, recommendations, stock, training
from knnlab.serve.fitted import load
from knnlab.serve.fitting import fitted_to
from knnlab.serve.histories import Histories
from knnlab.serve.models import Recipe
from knnlab.serve.output import log

FITTING = ["model", "param", "study", "algorithm", "dataset", "same_reading"]


def run(arguments: Namespace) -> None:
    commands = {"fit": _fit, "update": _update, "recommend": _recommend, "similar": _similar}
    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = lambda message, *_: _log(f"Warning: {message}")  # type: ignore[assignment]
            _check_output(arguments)
            commands[arguments.command](arguments)
    except InputError as error:
        raise InputError(as_flags(str(error))) from error


def _fit(arguments: Namespace) -> None:
    account = output.Transcript(_log)
    _refuse_saved(arguments.file, "fit takes a file of ratings")
    recipe, options = _recipe(arguments, arguments.tune, account)
    if not is_built_in(type(model := recipe.build())):
        raise InputError(model_file.unsaveable(model))
    histories = reading.read(arguments.file, options, account, needs_of(model))
    fitted_to(histories, recipe, arguments.tune, account).save(arguments.output)
    log(f"wrote {arguments.output}")


def _update(arguments: Namespace) -> None:
    path, options = arguments.saved, reading_flags.given(arguments)
    _refuse_saved(arguments.file, "Name the model first, and then files of ratings")
    if not (arguments.file or options.keys() & {"names", "item_table"}):
        raise InputError("Give a file of new rows, `item_table` or `names`.")
    version, fitted = _version(path), load(path)
    updated = fitted.update(arguments.file, quiet=True, **options)
    for line in updated.account.removeprefix(fitted.account).splitlines():
        _log(line)
    if updated is fitted and not arguments.output:
        return log(f"{path} stays as it is")
    if _version(path) != version and not arguments.output:
        raise InputError(f"{path} was replaced during this update, and is left so. Update again.")
    updated.save(arguments.output or path)
    return log(f"wrote {arguments.output or path}")


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_ino, path.stat().st_mtime_ns) if path.exists() else None


def _recommend(arguments: Namespace) -> None:
    model, histories, recipe = _open(arguments)
    users, items = arguments.user, None if arguments.items is None else cells(arguments.items)
    if recipe and items is not None:
        known = histories.items.known(items, arguments.unknown)
        histories, users, items = histories.with_newcomer(known), [None], None
    what = arguments.n, arguments.explain, _offered(arguments, histories), arguments.include_seen
    question = recommendations.ask(model, histories, users, items, *what, arguments.unknown)
    if recipe:
        model = fitted_to(histories, recipe, False, output.Transcript(_log)).model
    lists, total = recommendations.advise(model, histories, question), len(question.users)
    lists = tqdm(lists, total=total, unit=" users", delay=1, disable=total == 1)
    if arguments.output:
        _write(lists, recommendations.list_columns(arguments.explain), histories, arguments.output)
    else:
        showing.print_recommendations(lists, histories.names)


def _similar(arguments: Namespace) -> None:
    model, histories, recipe = _open(arguments)
    wanted, n = histories.items.values if arguments.all_items else arguments.item, arguments.n
    items = recommendations.ask_similar(model, histories, wanted, n, arguments.unknown)
    offered = _offered(arguments, histories)
    if recipe:
        model = fitted_to(histories, recipe, False, output.Transcript(_log)).model
    lists = (recommendations.similar(model, histories, item, n, offered) for item in items)
    if arguments.output:
        _write(lists, recommendations.similar_columns(model), histories, arguments.output)
    else:
        ids = (histories.items[item] for item in items)
        showing.print_similar(zip(ids, lists, strict=True), histories.names)


def _offered(arguments: Namespace, histories: Histories) -> np.ndarray | None:
    both: dict[str, Any] = {"allow": None, "exclude": None}
    for name in both:
        listed, file = getattr(arguments, name), getattr(arguments, f"{name}_file")
        if listed is not None or file:
            ids = [
                *(cells(listed) if listed is not None else ()),
                *stock.ids_of(histories, file or []),
            ]
            if unknown := [one for one in ids if histories.items.find(one) is None]:
                log(f"--{name} names {len(unknown):,} that the data lacks, such as '{unknown[0]}'")
            both[name] = ids
    return stock.offered(histories, **both)


def _write(
    lists: Iterable[list[Any]], columns: list[str], histories: Histories, path: Path
) -> None:
    columns = [column for column in columns if histories.names or column != "name"]
    lists_file.write(path, chain.from_iterable(lists), columns, histories.names, histories)
    log(f"wrote {path}")


def _open(arguments: Namespace) -> tuple[recommendations.Model, Histories, Recipe | None]:
    """A saved model, or else ratings with a model that is still to be fitted by its recipe."""
    if arguments.file[1:] or not _is_saved(path := arguments.file[0]):
        _refuse_saved(arguments.file, "To add rows to it, use knnlab update")
        recipe, given = _recipe(arguments, False, _log)
        model = recipe.build()
        return model, reading.read(arguments.file, given, _log, needs_of(model)), recipe
    options = reading_flags.given(arguments)
    for name in [*options, *(name for name in FITTING if getattr(arguments, name))]:
        if not (arguments.names and name in reading.FOR_NAMES):
            raise InputError(
                f"{path} is fitted already, so `{name}` cannot apply. Give it to knnlab fit."
            )
    model, histories, _ = model_file.read(Path(path))
    users, items = histories.likes.shape
    log(f"loaded {model!r}, fitted to {users:,} users and {items:,} items")
    if arguments.names:
        names = reading.names_in(arguments.names, reading.checked(options), _log)
        histories = reading.with_names(histories, names, _log)
    return model, histories, None


def _is_saved(file: str) -> bool:
    """By its name too, so that a broken model is not mistaken for ratings."""
    return Path(file).suffix == ".knnlab" or model_file.is_model_file(Path(file))


def _refuse_saved(files: list[str], advice: str) -> None:
    for file in filter(_is_saved, files):
        raise InputError(f"{file} is a saved model. {advice}.")


def _recipe(arguments: Namespace, tune: bool, note: output.Log) -> tuple[Recipe, Any]:
    study = arguments.study, arguments.algorithm, arguments.dataset, arguments.same_reading
    point, options = parameters.parse(arguments.param), reading_flags.given(arguments)
    return training.recipe_for(arguments.model, point, tune, *study, options, note)


def _check_output(arguments: Namespace) -> None:
    if path := arguments.output:
        others = "names", "item_table", "allow_file", "exclude_file"
        given = *arguments.file, *(getattr(arguments, name, None) for name in others)
        inputs = [split_member(str(name))[0] for name in given if name]
        if path.resolve() in [Path(name).resolve() for name in inputs]:
            raise InputError(f"`output` would overwrite the input file {path}.")
        output.require_writable(path)


def _log(line: str) -> None:
    log(as_flags(line))
