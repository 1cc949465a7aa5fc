"""What the schema cannot see in a study: that its names refer to something."""

from knnlab.config.description import ALL, Study
from knnlab.config.resolve import require_known
from knnlab.config.schema import naming
from knnlab.core.errors import InputError
from knnlab.evaluate import measures


def require_own_figures(study: Study) -> None:
    figures = [setup.figure for setup in study.setups if setup.figure]
    if shared := [figure for figure in figures if figures.count(figure) > 1]:
        raise InputError(f"two datasets would both have the figure '{shared[0]}'.")


def check_claims(study: Study) -> None:
    """A mistyped name would otherwise give the verdict "not run"."""
    with naming(f"studies.{study.name}"):
        require_known(filter(None, [study.ours]), study.labels, "ours")
        require_known(study.variants, study.labels, "variants")
        reported = {name for setup in study.setups for name in setup.measures}
        testable = {name for name in reported if measures.parse(name, study.task).per_user}
        if len({claim.name for claim in study.claims}) < len(study.claims):
            raise InputError("two claims have the same `name`.")
        for claim in study.claims:
            if claim.judge:
                continue
            where = f"the claim '{claim.says}'"
            if not (claim.winner and claim.over) or set(claim.winner) & set(claim.over):
                raise InputError(f"{where} needs a `winner`, and other algorithms in `over`.")
            require_known([*claim.winner, *claim.over], study.labels, where)
            require_known(claim.datasets or [], [ALL, *(s.name for s in study.setups)], where)
            require_known(claim.measures or [], testable, f"{where} needs measures of each user")
