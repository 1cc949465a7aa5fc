"""The `knnlab` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import knnlab
from knnlab.cli import reading_flags
from knnlab.core.built_in import CLASSIFIERS, RECOMMENDERS
from knnlab.core.errors import InputError
from knnlab.data.settings import FileOptions

RATINGS = "ratings: CSV, TSV, Excel, JSON lines, Parquet, MovieLens or RecBole; gzipped or zipped"


def main(argv: Sequence[str] | None = None) -> None:
    parser = _parser()
    arguments, rest = parser.parse_known_args(argv)
    if rest and (arguments.command != "update" or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:  # argparse ends a list that may be empty at the first flag
        arguments.file += rest
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if arguments.command in ("fit", "update", "recommend", "similar", "predict"):
            from knnlab.cli import recommend

            recommend.run(arguments)
        else:
            from knnlab.cli import project

            getattr(project, arguments.command)(arguments)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError, MemoryError) as error:
        sys.exit(f"knnlab: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="knnlab",
        description="Explained recommendations and classes, and reproducible experiments.",
    )
    parser.add_argument("--version", action="version", version=f"knnlab {knnlab.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, add, text in (
        ("recommend", _add_recommend, "recommend items, from ratings or a saved model"),
        ("similar", _add_similar, "list similar items, from ratings or a saved model"),
        ("fit", _add_fit, "fit a recommender or a classifier to a file, and save it"),
    ):
        command = commands.add_parser(name, help=text, allow_abbrev=False)
        add(command)
        _add_model(command, can_classify=name == "fit")
        reading_flags.add(command)
    reading_flags.add_for_classes(commands.choices["fit"])

    text = "classify new rows with a saved classifier"
    _add_predict(commands.add_parser("predict", help=text, allow_abbrev=False))

    update = commands.add_parser("update", help="add rows to a saved model", allow_abbrev=False)
    update.add_argument("saved", type=Path, metavar="MODEL", help="which is replaced")
    update.add_argument("file", nargs="*", help=RATINGS)
    update.add_argument("--output", type=Path, metavar="MODEL", help="save it here instead")
    _add_force(update)
    text = "remove this user and all their rows; repeat it for more"
    update.add_argument("--forget", action="append", default=[], metavar="USER", help=text)
    reading_flags.add(update)

    init = commands.add_parser("init", help="set up an experiment folder")
    init.add_argument("folder", type=Path, metavar="DIR")
    text = "ratings, a table or text, to study; repeat it for more files of ratings"
    init.add_argument("--data", action="append", metavar="FILE", help=text)
    reading_flags.add(init)
    reading_flags.add_for_classes(init)

    check = commands.add_parser("check", help="test that an algorithm keeps the contract")
    check.add_argument("model", help="file.py:Class, package.Class or library:Model")
    text = "run it in an environment of its own, with the packages that this file lists"
    check.add_argument("--requirements", metavar="FILE", help=text)
    _add_parameters(check)

    verify = commands.add_parser("verify", help="compare two runs, cell by cell")
    verify.add_argument("run", type=Path, help="a folder of results, or an archive")
    verify.add_argument("reference", type=Path, help="the same, to compare it with")
    return parser


def _add_parameters(parser: argparse._ActionsContainer) -> None:
    text = "a parameter of the model, such as k_users=200; repeat it for more"
    parser.add_argument("--param", action="append", default=[], metavar="NAME=VALUE", help=text)


def _add_recommend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="+", help=f"a saved model, or {RATINGS}")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--user", action="append", metavar="ID", help="repeat it for more users")
    who.add_argument("--all-users", action="store_true")
    who.add_argument("--items", metavar="A,B,C", help="what someone who is not in the data likes")
    parser.add_argument("-n", type=int, default=10, help="items per user (default: 10)")
    parser.add_argument("--explain", action="store_true", help="give each item's reasons")
    parser.add_argument("--include-seen", action="store_true", help="also list what they like")
    _add_listing(parser)


def _add_similar(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="+", help=f"a saved model, or {RATINGS}")
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--item", action="append", metavar="ID", help="repeat it for more items")
    which.add_argument("--all-items", action="store_true")
    parser.add_argument("-n", type=int, default=10, help="similar items for each (default: 10)")
    _add_listing(parser)


def _add_predict(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("saved", type=Path, metavar="CLASSIFIER", help="as knnlab fit saved it")
    parser.add_argument("file", nargs=1, help="a table of new rows, or a folder of documents")
    parser.add_argument("--explain", action="store_true", help="give the weightiest neighbours")
    parser.add_argument("--output", type=Path, metavar="FILE", help=".csv, .parquet or .jsonl")
    _add_force(parser)
    text = "Unless these are given, the training file's columns, decimal mark and encoding apply."
    group = parser.add_argument_group("reading the file", text)
    reading_flags.add_keys(group, [*FileOptions.model_fields, "text_column"])


def _add_listing(parser: argparse.ArgumentParser) -> None:
    for name, text in ("allow", "list only these items"), ("exclude", "never list these items"):
        parser.add_argument(f"--{name}", metavar="A,B,C", help=text)
        parser.add_argument(f"--{name}-file", type=Path, metavar="FILE", help="the same, in a file")
    text = "skip: pass over unknown items, and give unknown users the popular ones"
    parser.add_argument("--unknown", choices=["error", "skip"], default="error", help=text)
    parser.add_argument("--output", type=Path, metavar="FILE", help=".csv, .parquet or .jsonl")
    _add_force(parser)


def _add_force(parser: argparse.ArgumentParser) -> None:
    text = "replace the output even if it is another kind of file"
    parser.add_argument("--force", action="store_true", help=text)


def _add_fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="+", help=f"a labelled table or text, or {RATINGS}")
    parser.add_argument(
        "--output", type=Path, metavar="MODEL", required=True, help="such as shop.knnlab"
    )
    _add_force(parser)
    parser.add_argument(
        "--tune", action="store_true", help="choose the parameters on a validation split"
    )


def _add_model(parser: argparse.ArgumentParser, can_classify: bool) -> None:
    model = parser.add_argument_group("the model to fit")
    text = f"{', '.join(RECOMMENDERS)}, library:Model or file.py:Class (default: kunn)"
    if can_classify:
        text += f"; to classify, {' (the default) or '.join(CLASSIFIERS)}"
    model.add_argument("--model", help=text)
    _add_parameters(model)
    model.add_argument("--study", metavar="results/NAME", help="use what this study chose")
    text = "read the file as that study read its dataset (default: yes)"
    model.add_argument("--same-reading", action=argparse.BooleanOptionalAction, help=text)
    model.add_argument("--algorithm", metavar="NAME", help="of the study (default: its `ours`)")
    model.add_argument("--dataset", metavar="NAME", help="of the study, if it has several")
