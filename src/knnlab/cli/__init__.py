"""The `knnlab` command."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import knnlab
from knnlab.core.errors import InputError

RATINGS = "ratings: CSV, TSV, JSON lines, Parquet, MovieLens or RecBole; gzipped or zipped"


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name need not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if arguments.command in ("fit", "recommend", "similar"):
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
        description="Explained nearest-neighbour recommendations, and reproducible experiments.",
    )
    parser.add_argument("--version", action="version", version=f"knnlab {knnlab.__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, add, text in (
        ("recommend", _add_recommend, "recommend items, from ratings or a saved model"),
        ("similar", _add_similar, "list similar items, from ratings or a saved model"),
        ("fit", _add_fit, "fit a model to a file of ratings, and save it"),
    ):
        command = commands.add_parser(name, help=text, allow_abbrev=False)
        add(command)
        _add_model(command)
        _add_reading(command)

    init = commands.add_parser("init", help="set up an experiment folder")
    init.add_argument("folder", type=Path, metavar="DIR")
    init.add_argument(
        "--data", type=Path, metavar="FILE", help="ratings or a labelled table, to study"
    )

    upgrade = commands.add_parser("upgrade", help="convert a folder made by an earlier release")
    upgrade.add_argument("folder", type=Path, nargs="?", default=Path(), metavar="DIR")

    check = commands.add_parser("check", help="test that an algorithm keeps the contract")
    check.add_argument("model", help="file.py:Class, or package.Class")
    _add_parameters(check)

    verify = commands.add_parser("verify", help="compare two runs, cell by cell")
    verify.add_argument("run", type=Path, help="a folder of results, or an archive")
    verify.add_argument("reference", type=Path, help="the same, to compare it with")
    return parser


def _add_parameters(parser: argparse._ActionsContainer) -> None:
    text = "a parameter of the model, such as k_users=200; repeat it for more"
    parser.add_argument("--param", action="append", default=[], metavar="NAME=VALUE", help=text)


def _add_recommend(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help=f"a saved model, or {RATINGS}")
    who = parser.add_mutually_exclusive_group(required=True)
    who.add_argument("--user", action="append", metavar="ID", help="repeat it for more users")
    who.add_argument("--all-users", action="store_true")
    who.add_argument("--items", metavar="A,B,C", help="what someone who is not in the data likes")
    parser.add_argument("-n", type=int, default=10, help="items per user (default: 10)")
    parser.add_argument("--explain", action="store_true", help="give each item's reasons")
    parser.add_argument("--include-seen", action="store_true", help="also list what they like")
    parser.add_argument("--allow", metavar="A,B,C", help="list only these items")
    parser.add_argument("--exclude", metavar="A,B,C", help="never list these items")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write CSV to this file")


def _add_similar(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help=f"a saved model, or {RATINGS}")
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--item", action="append", metavar="ID", help="repeat it for more items")
    which.add_argument("--all-items", action="store_true")
    parser.add_argument("-n", type=int, default=10, help="similar items for each (default: 10)")
    parser.add_argument("--output", type=Path, metavar="FILE", help="write CSV to this file")


def _add_fit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", help=RATINGS)
    parser.add_argument(
        "--output", type=Path, metavar="MODEL", required=True, help="such as shop.knnlab"
    )
    parser.add_argument(
        "--tune", action="store_true", help="choose the parameters on a validation split"
    )


def _add_model(parser: argparse.ArgumentParser) -> None:
    model = parser.add_argument_group("the model to fit")
    model.add_argument(
        "--model",
        help="kunn (default), learned, user_based, item_based, ub_ib, unified, rp3beta, ease, "
        "wrmf, bprmf, pop, sequence, markov, rules, pctm, content, buy_again, own_top, "
        "random, or file.py:Class",
    )
    _add_parameters(model)
    model.add_argument("--study", metavar="results/NAME", help="use what this study chose")
    model.add_argument("--algorithm", metavar="NAME", help="of the study (default: its `ours`)")
    model.add_argument("--dataset", metavar="NAME", help="of the study, if it has several")


def _add_reading(parser: argparse.ArgumentParser) -> None:
    file = parser.add_argument_group("reading the file")
    file.add_argument(
        "--like-from",
        type=float,
        metavar="RATING",
        help="the lowest rating that is a preference (default: 4)",
    )
    for role in ("user", "item"):
        file.add_argument(f"--{role}-column", metavar="COLUMN", help="a name, or a number from 1")
    file.add_argument("--rating-column", metavar="COLUMN", help="the same, or none")
    file.add_argument("--names", metavar="FILE", help="a table of item ids and names")
    file.add_argument("--name-column", metavar="COLUMN", help="of that table")
    file.add_argument("--time-column", metavar="COLUMN", help="for a model that needs order")
    file.add_argument("--time-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    file.add_argument("--ordered", action="store_const", const=True, help="rows are oldest first")
    file.add_argument("--item-table", metavar="FILE", help="a row for each item")
    for kind in ("text", "tag"):
        file.add_argument(f"--{kind}-columns", nargs="+", metavar="COLUMN", help="of that table")
    file.add_argument("--language", help="of its text (default: english)")
    file.add_argument("--stop-words", choices=["sklearn", "none"], help="default: sklearn")
    file.add_argument("--layout", choices=["rows", "lists", "matrix"], help="default: rows")
    file.add_argument("--ignore-lines", type=int, nargs="+", metavar="N", help="such as a total's")
    file.add_argument("--separator", help="such as ';', tab or space")
    file.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ','")
    file.add_argument("--header", choices=["true", "false"])
    file.add_argument("--encoding", help="default: utf-8")
    file.add_argument("--max-megabytes", type=float, metavar="MB", help="default: 1000, unpacked")
