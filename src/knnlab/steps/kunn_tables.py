from pathlib import Path

from knnlab.report import comparisons, explanations, extended_tables, paper_tables, records
from knnlab.report.family_table import family_table
from knnlab.report.table import write_tables

Labels = list[tuple[str, str]]


def paper(inputs: list[Path], outputs: list[Path], datasets: Labels, algorithms: Labels) -> None:
    labels = records.Labels(dict(datasets), dict(algorithms))
    users = records.per_user(inputs)
    users = users[~users.measure.str.startswith("ndcg")]
    chosen = records.load(inputs, "chosen")
    counts = paper_tables.table2(records.load(inputs, "counts"), labels)
    for warning in counts.data.note[counts.data.note.str.startswith("warning")].items():
        print(f"{counts.data.dataset[warning[0]]}: {warning[1]}")
    tables = {
        "table1": family_table(),
        "table2": counts,
        "table3": paper_tables.table3(users, labels),
        "significance": comparisons.significance(users, labels),
        "parameters": comparisons.parameters(
            chosen[chosen.measure.isin(users.measure.unique())], labels
        ),
        "pop_protocols": paper_tables.pop_protocols(records.load(inputs, "pop_protocols"), labels),
        "explanations": explanations.table(records.load(inputs, "explanations"), labels),
    }
    write_tables(tables, outputs)


def extended(inputs: list[Path], outputs: list[Path], datasets: Labels, algorithms: Labels) -> None:
    labels = records.Labels(dict(datasets), dict(algorithms))
    users, lists = records.per_user(inputs), records.load(inputs, "lists")
    tables = {
        "table": extended_tables.all_measures(users, lists, labels),
        "significance": comparisons.significance(users, labels),
        "parameters": comparisons.parameters(records.load(inputs, "chosen"), labels),
        "training_times": extended_tables.training_times(lists, labels),
    }
    write_tables(tables, outputs)
