"""The commands fit, update, recommend and similar. Those of a classifier start here too."""

import re
import warnings
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from knnlab.cli import parameters, reading_flags, showing
from knnlab.cli.reading_flags import as_flags, cells, log_with_flags
from knnlab.core.built_in import CLASSIFIERS
from knnlab.core.errors import InputError
from knnlab.core.user_code import is_built_in
from knnlab.data.read.files import split_member
from knnlab.serve import model_file, output, reading, stock, studied, training
from knnlab.serve.fitted import Fitted, load_recommender
from knnlab.serve.models import Recipe
from knnlab.serve.output import log

FITTING = ["model", "param", "study", "algorithm", "dataset", "same_reading"]


def run(arguments: Namespace) -> None:
    try:
        with warnings.catch_warnings(action="always", category=UserWarning):
            warnings.showwarning = _show_warning
            _check_output(arguments)
            _command(arguments)(arguments)
    except InputError as error:
        raise InputError(as_flags(str(error))) from error


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    log_with_flags(f"Warning: {message}")


def _command(arguments: Namespace) -> Callable[[Namespace], None]:
    if arguments.command == "fit":
        _refuse_saved(arguments.file, "fit takes a file of data")
    if arguments.command == "predict" or (arguments.command == "fit" and _has_classes(arguments)):
        from knnlab.cli import classify  # which imports scikit-learn

        return classify.predict if arguments.command == "predict" else classify.fit
    commands = {"fit": _fit, "update": _update, "recommend": _recommend, "similar": _similar}
    return commands[arguments.command]


def _has_classes(arguments: Namespace) -> bool:
    """Whether the flags of `fit` ask for a classifier."""
    if reading_flags.used(arguments, reading_flags.CLASS_KEYS):
        return True
    if arguments.kind:
        return bool(arguments.kind != "ratings")
    if arguments.study and not (arguments.model or arguments.tune):  # which are refused beside it
        return studied.described(Path(arguments.study))[0].task == "classify"
    is_named = (
        str(arguments.model).lower() in CLASSIFIERS or arguments.model in CLASSIFIERS.values()
    )
    return is_named or Path(arguments.file[0]).is_dir()


def _fit(arguments: Namespace) -> None:
    model_file.require_free(arguments.output, arguments.force)
    account = output.Transcript(log_with_flags)
    recipe, taken = _recipe(arguments, arguments.tune, account)
    if not is_built_in(type(model := recipe.build())):
        raise InputError(model_file.unsaveable(model))
    try:
        data = reading.read(arguments.file, reading_flags.given(arguments), account, taken)
    except InputError as error:
        if arguments.kind or arguments.model or not re.search("`(user|item)_column`", str(error)):
            raise
        raise InputError(f"{error} For a classifier, set `kind` to text or table.") from error
    Fitted(data, recipe, account).save(arguments.output, force=arguments.force)
    log(f"wrote {arguments.output}")


def _update(arguments: Namespace) -> None:
    path, options = arguments.output or arguments.saved, reading_flags.given(arguments)
    _refuse_saved(arguments.file, "Name the model first, and then files of ratings")
    if not (arguments.file or arguments.forget or options.keys() & reading.OF_ITEMS):
        raise InputError("Give a file of new rows, `forget`, `item_table` or `names`.")
    if arguments.output:
        model_file.require_free(path, arguments.force)
    else:
        model_file.require_saved(path)
    with model_file.locked(path):
        fitted = load_recommender(arguments.saved)
        updated = fitted._updated(arguments.file, arguments.forget, options, log_with_flags)
        if updated is fitted and not arguments.output:
            return log(f"{path} stays as it is")
        updated.save(path, force=arguments.force)
    return log(f"wrote {path}")


def _recommend(arguments: Namespace) -> None:
    users, items = arguments.user, None if arguments.items is None else cells(arguments.items)
    fitted = _saved(arguments)
    if fitted is None:
        fitted = _from_ratings(arguments, items)
        if items is not None:  # who is now one of the users
            users, items = [None], None
    lists = fitted.recommend(
        users,
        items=items,
        explain=arguments.explain,
        include_seen=arguments.include_seen,
        **_listing(arguments, fitted),
    )
    if arguments.output:
        log(f"wrote {arguments.output}")
    else:
        showing.print_recommendations(lists, fitted._data.names)


def _similar(arguments: Namespace) -> None:
    fitted = _saved(arguments) or _from_ratings(arguments)
    items = fitted.items if arguments.all_items else arguments.item
    items = fitted._data.items.known(items, arguments.unknown)
    lists = fitted.similar(items, **_listing(arguments, fitted))
    if arguments.output:
        log(f"wrote {arguments.output}")
    else:
        showing.print_similar(items, lists, fitted._data.names)


def _listing(arguments: Namespace, fitted: Fitted) -> dict[str, Any]:
    """What `recommend` and `similar` both take."""
    taken = {name: getattr(arguments, name) for name in ("n", "unknown", "output", "force")}
    for name in "allow", "exclude":
        listed, file = getattr(arguments, name), getattr(arguments, f"{name}_file")
        if listed is not None or file:
            ids = [] if listed is None else cells(listed)
            taken[name] = [*ids, *stock.ids_of(fitted._data, file or [], in_stock=name == "allow")]
            if unknown := [one for one in taken[name] if fitted._data.items.find(one) is None]:
                log(f"--{name} names {len(unknown):,} that the data lacks, such as '{unknown[0]}'")
    return taken


def _from_ratings(arguments: Namespace, newcomer: list[str] | None = None) -> Fitted:
    _refuse_saved(arguments.file, "To add rows to it, use knnlab update")
    account = output.Transcript(log_with_flags)
    recipe, taken = _recipe(arguments, False, account)
    data = reading.read(arguments.file, reading_flags.given(arguments), account, taken)
    if newcomer is not None:
        data = data.with_newcomer(data.items.known(newcomer, arguments.unknown))
    return Fitted(data, recipe, account)


def _saved(arguments: Namespace) -> Fitted | None:
    """The saved model that the command names, unless it names ratings."""
    path, *others = arguments.file
    if others or not _is_saved(path):
        return None
    model_file.require_saved(Path(path))
    options = reading_flags.given(arguments)
    for name in [*options, *(name for name in FITTING if getattr(arguments, name))]:
        if not (arguments.names and name in reading.FOR_NAMES):
            raise InputError(
                f"{path} is fitted already, so `{name}` cannot apply. Give it to knnlab fit."
            )
    fitted = load_recommender(path)
    log(f"loaded {repr(fitted).strip('<>')}")
    if arguments.names:
        data = fitted._data
        record = reading.checked(options, dict(data.ledger.reading) if data.ledger else {})
        names = reading.names_in(arguments.names, record, data.items.texts, log_with_flags)
        fitted._data = reading.with_names(data, names, log_with_flags)
    return fitted


def _is_saved(file: str) -> bool:
    """By its name too, so that a broken model is not mistaken for ratings."""
    path = Path(file)
    is_ours = model_file.is_model_file(path) or model_file.is_classifier_file(path)
    return path.suffix == ".knnlab" or is_ours


def _refuse_saved(files: list[str], advice: str) -> None:
    if file := next(filter(_is_saved, files), None):
        raise InputError(f"{file} is a saved model. {advice}.")


def _recipe(arguments: Namespace, tune: bool, note: output.Log) -> tuple[Recipe, Any]:
    study = arguments.study, arguments.algorithm, arguments.dataset, arguments.same_reading
    point = parameters.parse(arguments.param)
    return training.recipe_for(arguments.model, point, tune, *study, arguments.file, note)


def _check_output(arguments: Namespace) -> None:
    if path := arguments.output:
        others = "names", "item_table", "allow_file", "exclude_file"
        given = *arguments.file, *(getattr(arguments, name, None) for name in others)
        inputs = [split_member(str(name))[0] for name in given if name]
        if path.resolve() in [Path(name).resolve() for name in inputs]:
            raise InputError(f"`output` would overwrite the input file {path}.")
