"""The commands fit, recommend and similar."""

import csv
import re
from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from knnlab.cli import parameters, showing
from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.data.read.files import split_member
from knnlab.recommend.context import needs_of
from knnlab.serve import model_file, models, output, reading, recommendations, training
from knnlab.serve.histories import Histories
from knnlab.serve.output import log

FITTING = ["model", "param", "study", "algorithm", "dataset", "like_from", "item_table"]


def run(arguments: Namespace) -> None:
    try:
        _check_output(arguments)
        {"fit": _fit, "recommend": _recommend, "similar": _similar}[arguments.command](arguments)
    except InputError as error:
        raise InputError(_with_flags(str(error))) from error


def _fit(arguments: Namespace) -> None:
    account = output.Transcript(_log)
    if _is_saved(arguments):
        raise InputError(f"{arguments.file} is a saved model. fit takes a file of ratings.")
    recipe = _recipe(arguments, arguments.tune, account)
    if not is_built_in(type(model := recipe.build())):
        raise InputError(model_file.unsaveable(model))
    histories = _read(arguments, model, account)
    model = training.train(recipe, histories, arguments.tune, account)
    model_file.write(arguments.output, model_file.Saved(model, histories, account.text))
    log(f"wrote {arguments.output}")


def _recommend(arguments: Namespace) -> None:
    model, histories, recipe = _open(arguments)
    users, items = arguments.user, _ids(arguments.items)
    if recipe and items is not None:
        histories, users, items = histories.with_newcomer(items), [None], None
    allow, exclude = _ids(arguments.allow), _ids(arguments.exclude)
    question = recommendations.ask(
        model,
        histories,
        users,
        items,
        arguments.n,
        arguments.explain,
        allow,
        exclude,
        arguments.include_seen,
    )
    for flag, ids in ("--allow", allow), ("--exclude", exclude):
        if unknown := [one for one in ids or () if histories.items.find(one) is None]:
            log(f"{flag} names {len(unknown):,} that the data lacks, such as '{unknown[0]}'")
    if recipe:
        model = training.train(recipe, histories, False, _log)
    lists, total = recommendations.advise(model, histories, question), len(question.users)
    lists = tqdm(lists, total=total, unit=" users", delay=1, disable=total == 1)
    if arguments.output:
        columns = ["user", "rank", "item", "name", "score", "basis"]
        columns += ["because"] if arguments.explain else []
        showing.write(lists, columns, histories.names, arguments.output)
    else:
        showing.print_recommendations(lists, histories.names)


def _similar(arguments: Namespace) -> None:
    model, histories, recipe = _open(arguments)
    wanted = histories.items.values if arguments.all_items else arguments.item
    items = recommendations.ask_similar(model, histories, wanted, arguments.n)
    if recipe:
        model = training.train(recipe, histories, False, _log)
    lists = (
        (histories.items[i], recommendations.similar(model, histories, i, arguments.n))
        for i in items
    )
    if arguments.output:
        columns = ["item", "rank", "similar", "name", "score"]
        showing.write((rows for _, rows in lists), columns, histories.names, arguments.output)
    else:
        showing.print_similar(lists, histories.names)


def _open(arguments: Namespace) -> tuple[recommendations.Model, Histories, models.Recipe | None]:
    """A saved model, or else ratings with a model that is still to be fitted by its recipe."""
    if not _is_saved(arguments):
        recipe = _recipe(arguments, False, _log)
        return (model := recipe.build()), _read(arguments, model, _log), recipe
    for_names = reading.FOR_NAMES if arguments.names else ()
    for name in FITTING + reading.OPTIONS:
        if getattr(arguments, name, None) not in (None, []) and name not in for_names:
            raise InputError(
                f"{arguments.file} is fitted already, so `{name}` cannot apply. "
                "Give it to knnlab fit."
            )
    model, histories, _ = model_file.read(Path(arguments.file))
    users, items = histories.likes.shape
    log(f"loaded {model!r}, fitted to {users:,} users and {items:,} items")
    if arguments.names:
        options = reading.checked(_options(arguments))
        histories = reading.with_names(histories, arguments.names, options, _log)
    return model, histories, None


def _is_saved(arguments: Namespace) -> bool:
    """By its name too, so that a broken model is not mistaken for ratings."""
    path = Path(arguments.file)
    return path.suffix == ".knnlab" or model_file.is_model_file(path)


def _recipe(arguments: Namespace, tune: bool, note: output.Log) -> models.Recipe:
    point, study = parameters.parse(arguments.param), arguments.study
    return training.recipe_for(
        arguments.model, point, tune, study, arguments.algorithm, arguments.dataset, note
    )


def _read(arguments: Namespace, model: recommendations.Model, note: output.Log) -> Histories:
    given = arguments.file, arguments.like_from, arguments.names, _options(arguments)
    return reading.read(*given, note, needs_of(model), arguments.item_table)


def _options(arguments: Namespace) -> dict[str, object]:
    given = vars(arguments) | {"header": arguments.header and arguments.header == "true"}
    return {name: given.get(name) for name in reading.OPTIONS}


def _check_output(arguments: Namespace) -> None:
    if path := arguments.output:
        given = arguments.file, arguments.names, arguments.item_table
        inputs = [split_member(name)[0] for name in given if name]
        if path.resolve() in [Path(name).resolve() for name in inputs]:
            raise InputError(f"`output` would overwrite the input file {path}.")
        output.require_writable(path)


def _ids(listed: str | None) -> list[str] | None:
    """A,B,C, with quotation marks as in CSV."""
    if listed is None:
        return None
    return [one.strip() for row in csv.reader(listed.splitlines()) for one in row] or [""]


def _log(line: str) -> None:
    log(_with_flags(line))


def _with_flags(message: str) -> str:
    """The readers name options as the config does."""
    return re.sub(r"`(\w+)`", lambda option: "--" + option[1].replace("_", "-"), message)
