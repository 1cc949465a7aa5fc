"""Optuna's tree-structured Parzen estimator, after a few random trials."""

import warnings
from collections.abc import Sequence

from knnlab.evaluate.grids import Point
from knnlab.evaluate.search.base import BATCH, FromDefaults, Scored, uniform
from knnlab.evaluate.seeds import derived
from knnlab.evaluate.spaces import Range, Space


class TPE(FromDefaults):
    @property
    def _random_trials(self) -> int:
        return min(self.trials, 2 * BATCH if self.trials >= 30 else BATCH)

    def sample(self, space: Space, done: Sequence[Scored], n: int, seed: int) -> list[Point]:
        if len(done) < self._random_trials:
            return uniform(space, len(done), n, seed)
        return _ask(space, done, n, derived(seed, len(done)))

    def describe(self) -> str:
        return (
            f"Each tuned algorithm gets {self.trials} trials of Optuna's seeded TPE "
            f"sampler, in batches of {BATCH}. The first takes the model's defaults where they are "
            "known and lie in its space, "
            f"and the sampler draws at random up to trial {self._random_trials}."
        )


def _ask(space: Space, done: Sequence[Scored], n: int, seed: int) -> list[Point]:
    """From a new study that is told every trial so far. Choices go by their position."""
    import optuna
    from optuna import distributions

    shapes: dict[str, distributions.BaseDistribution] = {}
    for name, values in space.items():
        if not isinstance(values, Range):
            shapes[name] = distributions.CategoricalDistribution(range(len(values)))
        elif values.is_whole:
            low, high = int(values.low), int(values.high)
            shapes[name] = distributions.IntDistribution(low, high, values.log)
        else:
            shapes[name] = distributions.FloatDistribution(*values)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    with warnings.catch_warnings(action="ignore", category=optuna.exceptions.ExperimentalWarning):
        # The "constant liar" keeps the points of one batch apart.
        sampler = optuna.samplers.TPESampler(
            seed=seed, n_startup_trials=0, multivariate=True, constant_liar=True
        )
    study = optuna.create_study(direction="maximize", sampler=sampler)
    for point, score in done:
        told = {
            name: point[name] if isinstance(values, Range) else values.index(point[name])
            for name, values in space.items()
        }
        study.add_trial(optuna.trial.create_trial(params=told, distributions=shapes, value=score))
    return [
        {
            name: values.tidy(asked[name]) if isinstance(values, Range) else values[asked[name]]
            for name, values in sorted(space.items())
        }
        for asked in (study.ask(shapes).params for _ in range(n))
    ]
