"""What `context.validate` returns is kept with its trial."""

import numpy as np
from steps import generated

from knnlab.evaluate import measures, protocols, search, selection
from knnlab.evaluate.progress import Progress


def test_a_resumed_search_has_the_curves_of_the_fits_that_it_does_not_repeat(tmp_path):
    told = []

    class Wandering:
        needs = {"validation"}

        def fit(self, R, context):
            for epoch in range(3):
                self.all = np.random.default_rng(epoch).random(R.shape)
                told.append(context.validate(self))

        def scores(self, users):
            return self.all[users]

    data, grid = generated(), search.build({})
    data.has_context = True
    inner = protocols.build({"kind": "ratio", "inner_repeats": 2}).split(data, 1, 0).inner
    given = inner, [measures.parse("ndcg@10", "recommend")], grid, grid.domain([{}], None, None), 0
    for _ in range(2):
        [trial] = selection.tune(Wandering, *given, Progress(tmp_path / "progress"))
        assert len(told) == 6 and trial.curves == [told[:3], told[3:]]
