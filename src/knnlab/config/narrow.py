"""`only` and `skip`. A name in `only` is honoured or refused, and never dropped."""

from collections.abc import Collection, Iterable

from knnlab.config.description import Study
from knnlab.config.resolve import require_known
from knnlab.config.schema import Config
from knnlab.core.errors import InputError


class Selection:
    def __init__(self, config: Config, studies: Collection[Study]) -> None:
        self.only, self.skip = set(config.only), set(config.skip)
        self.models = {"recommend": set(config.algorithms), "classify": set(config.classifiers)}
        self.data = {"recommend": set[str](), "classify": set[str]()}
        for name, data in config.datasets.items():
            self.data["recommend" if data.kind == "ratings" else "classify"].add(name)
        for study in studies:
            self.models[study.task] |= set(study.labels)
            self.data[study.task] |= _data_names(study)
        known = set().union(*self.models.values(), *self.data.values())
        require_known(self.only | self.skip, known, "only or skip")

    def narrowed(self, study: Study) -> Study:
        """`only` narrows just the kinds that it names: datasets, recommenders or classifiers."""
        datasets = set().union(*self.data.values())
        kept = [name for name in study.labels if self._wants({name}, self.models[study.task])]
        setups = [
            setup.model_copy(
                update={"entrants": {a: e for a, e in setup.entrants.items() if a in kept}}
            )
            for setup in study.setups
            if self._wants({setup.name, setup.dataset}, datasets)
        ]
        labels = {name: study.labels[name] for name in kept}
        ours = study.ours if study.ours in kept else None
        return study.model_copy(update={"labels": labels, "setups": setups, "ours": ours})

    def require_honoured(self, studies: Collection[Study], are_all: bool) -> None:
        """Refuse a name in `only` that these studies lack.

        Unless they are all that runs by default, a name of another task is for another target.
        """
        had = {name for study in studies for name in {*study.labels, *_data_names(study)}}
        for task in sorted(self.models if are_all else {study.task for study in studies}):
            if lacking := sorted(self.only & (self.models[task] | self.data[task]) - had):
                titles = ", ".join(study.name for study in studies)
                raise InputError(
                    f"`only` names '{lacking[0]}', which is in none of the studies asked for "
                    f"({titles}). Add it to a study, or take it out of `only`."
                )

    def _wants(self, names: set[str], of_kind: Iterable[str]) -> bool:
        only = self.only & set(of_kind)
        return not names & self.skip and (not only or bool(names & only))


def _data_names(study: Study) -> set[str]:
    return {name for setup in study.setups for name in (setup.name, setup.dataset)}
