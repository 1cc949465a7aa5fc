"""The adaptive models against their equations, and their gradient against finite differences."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import logsumexp

import knnlab
from knnlab import AdaptiveKNN, AdaptiveSequenceKNN, LearnedKNN
from knnlab.core import compiled
from knnlab.data.events import Events
from knnlab.recommend.context import Context, context_for
from knnlab.recommend.models.adaptive import examples, facts, loss, training
from knnlab.recommend.models.adaptive.network import Network
from knnlab.recommend.neighbours.model import POPULARITY
from knnlab.recommend.remarks import remarks_to

USERS, ITEMS = 260, 45


def walks(seed=0, users=USERS, has_baskets=False):
    """Users step along a ring of items. The first has no history, and nobody has the last item."""
    rng, rows = np.random.default_rng(seed), []
    for user in range(1, users):
        places = rng.integers(ITEMS) + rng.integers(1, 4, rng.integers(2, 14)).cumsum()
        rows += [(user, place % (ITEMS - 1), at // 2) for at, place in enumerate(places)]
    events = pd.DataFrame(rows, columns=["user", "item", "basket"])
    R = sparse.csr_array((np.ones(len(rows)), (events.user, events.item)), (users, ITEMS)).sign()
    features = sparse.csr_array(np.eye(5)[np.arange(ITEMS) // 9])
    return R, Context(events if has_baskets else events.drop(columns="basket"), features=features)


def steps_of(context, user):
    own = context.events[context.events.user == user]
    keys = own.basket if "basket" in own else np.arange(len(own))
    return [step.tolist() for _, step in own.item.groupby(keys)]


def literal_network(f, x):
    f = Network(*(part.astype(float) for part in f))
    return (np.maximum(np.maximum(x @ f.W1 + f.b1, 0) @ f.W2 + f.b2, 0) @ f.W3.T + f.b3).T


def literal_loss(learnt, described):
    """A1 to A4, in float64."""
    (batch, x, terms), (log_beta, log_p, q) = described, learnt.popularity
    log_tau, log_kappa, r = learnt.squashing
    w = terms * np.exp(literal_network(learnt.network, x).clip(-15, 15))
    s = np.zeros(batch.targets.size)
    np.add.at(s, batch.candidate, (np.exp(batch.log_age) ** -learnt.decays[:, None] * w).sum(0))
    s = s.reshape(batch.targets.shape)
    s += np.exp(log_beta) * batch.item_counts ** np.exp(log_p) * batch.user_counts**q
    logits = np.exp(log_tau) * np.arcsinh(s / (np.exp(log_kappa) * batch.user_counts**r))
    total = sum(
        targets[is_open] @ (logsumexp(own[is_open]) - own[is_open])
        for targets, own, is_open in zip(batch.targets, logits, batch.is_open, strict=True)
    )
    return total / batch.targets.sum()


@pytest.mark.parametrize(("n_facts", "n_terms", "heads"), [(7, 4, 1), (13, 2, 2), (0, 2, 2)])
def test_the_gradient_agrees_with_finite_differences(n_facts, n_terms, heads):
    rng, links, shape = np.random.default_rng(n_facts), 131, (5, 6)
    is_open = rng.random(shape) < 0.8
    batch = examples.UserBatch(
        link=None,
        candidate=rng.integers(30, size=links),
        log_age=np.log(rng.integers(1, 9, links)).astype(np.float32),
        targets=is_open * (rng.random(shape) < 0.4) * rng.random(shape),
        is_open=is_open,
        item_counts=rng.integers(4, size=shape) / 3,
        user_counts=rng.integers(1, 9, (5, 1)),
    )
    x, terms = (rng.standard_normal(s, np.float32) for s in ((links, n_facts), (n_terms, links)))
    start = Network.initial(n_facts, n_terms, rng)
    network = Network(*(a + 0.1 * rng.standard_normal(a.shape, np.float32) for a in start))
    learnt = loss.Learnt(network, rng.random(heads, np.float32), *rng.normal(0, 0.3, (2, 3)))
    described = loss.Described(batch, x, terms)
    np.testing.assert_allclose(network.outputs(x), literal_network(network, x), 1e-4, 1e-5)
    value, gradient = loss.loss_and_gradient(learnt, described)
    assert value == pytest.approx(literal_loss(learnt, described), 1e-5)

    wide = loss.Learnt(Network(*(a.astype(float) for a in network)), *map(np.float64, learnt[1:]))
    for array, found in zip(wide.arrays(), gradient.arrays(), strict=True):
        for at in rng.permutation(array.size)[:12]:
            array.flat[at] += 1e-6
            above = literal_loss(wide, described)
            array.flat[at] -= 2e-6
            expected = (above - literal_loss(wide, described)) / 2e-6
            array.flat[at] += 1e-6
            assert found.flat[at] == pytest.approx(expected, 2e-3, 2e-6)


def all_facts(model, R, context):
    links = model._links_in(knnlab.Popularity().fit(R).R_, context)
    x, terms = links.at(np.arange(links.formula.nnz))
    return *links.formula.tocoo().coords, x, terms, links


def strongest(matrix, k):
    """Those that tie for the last place all go."""
    bound = np.sort(matrix, axis=1)[:, -k - 1] if k < matrix.shape[1] else np.zeros(len(matrix))
    return np.where(matrix > bound[:, None] * (1 + 1e-6), matrix, 0)


def test_the_facts_without_order_are_those_of_the_page():
    R, context = walks()
    j, i, x, terms, _ = all_facts(AdaptiveKNN(k=8), R, context)
    eye, R = sparse.eye_array(ITEMS), R.toarray()
    sizes, c = R.sum(1).clip(1), R.sum(0).clip(1)
    mean = R.sum() / (USERS - 1)
    b = LearnedKNN(k=8, mirror=0, popularity=0).fit(R).scores_new(eye)
    d = 100 + 4 * R.T @ (sizes / mean) ** -0.5
    mirror, n = b.T * d / d[:, None], R.T @ (R * (mean / sizes)[:, None])
    N = R / np.sqrt(np.outer(sizes, c))
    S = strongest(N.T @ N * (1 - np.eye(ITEMS)), 50)
    S /= S.sum(1, keepdims=True).clip(1e-12)
    lightness = np.log(R.T @ (mean / sizes) / c + 1e-9)
    expected = [np.arcsinh(1000 * b[j, i]), np.arcsinh(1000 * mirror[j, i]), b[j, i] != 0]
    expected += [np.log1p((R.T @ R)[j, i]), np.log(0.03 + n[j, i]), np.log(c[i]), np.log(c[j])]
    expected += [lightness[i], lightness[j], np.log(1e-5 + (S @ S.T)[j, i])]
    np.testing.assert_allclose(x.T, expected, 1e-4, 1e-5)
    formula = LearnedKNN(k=8).fit(R).scores_new(eye)
    assert len(j) == np.count_nonzero(formula)
    np.testing.assert_allclose(terms[0] + terms[1], formula[j, i], 1e-4, 1e-7)
    np.testing.assert_allclose(terms[2], 0.03 * (n[j, i] + 0.1) / d[j], 1e-4)


@pytest.mark.parametrize("has_baskets", [False, True])
def test_the_facts_with_order_count_steps(has_baskets):
    R, context = walks(has_baskets=has_baskets)
    j, i, x, _, _ = all_facts(AdaptiveSequenceKNN(), R, context)
    N, latest = np.zeros((21, ITEMS, ITEMS)), np.zeros(ITEMS)
    for steps in (steps_of(context, user) for user in range(1, USERS)):
        np.add.at(latest, steps[-1], 1)
        for at, step in enumerate(steps):
            for d, later in enumerate(steps[at + 1 :], 1):
                np.add.at(N[d], np.ix_(step, later), 1)
    after = [N[1], N[2:4].sum(0), N[4:].sum(0)]
    c = np.bincount(context.events.item, minlength=ITEMS) + 1
    expected = [np.log1p(M[j, i]) for M in (*after, *(M.T for M in after))]
    np.testing.assert_allclose(x.T[1:10], [*expected, i == j, np.log(c[i]), np.log(c[j])], 1e-5)
    np.testing.assert_allclose(x.T[12], np.log((latest[i] + 0.5) / (c[i] + 2)), 1e-5)
    np.testing.assert_allclose(x.T[13], (i // 9 == j // 9) & (i != j), 1e-5)


@pytest.mark.parametrize(("without", "left"), [("none", 10), ("counts", 6), ("all", 0)])
def test_a_group_of_facts_can_be_withheld(without, left, monkeypatch):
    widths, initial = [], Network.initial
    monkeypatch.setattr(Network, "initial", lambda n, *rest: widths.append(n) or initial(n, *rest))
    AdaptiveKNN(without=without, epochs=1).fit(*walks())
    assert widths == [left]


CASES = [(AdaptiveKNN, False), (AdaptiveSequenceKNN, False), (AdaptiveSequenceKNN, True)]


@pytest.mark.parametrize(("make", "has_baskets"), CASES)
def test_scores_and_shares_follow_the_equations(make, has_baskets, monkeypatch):
    kept, weights = [], training.Trained.weights
    monkeypatch.setattr(training.Trained, "weights", lambda t, k: kept.append(t) or weights(t, k))
    monkeypatch.setattr(facts, "BLOCK", 97)  # so that blocks cut through rows
    R, context = walks(has_baskets=has_baskets)
    model = make(epochs=1).fit(R, context)
    [(learnt, mean, scale)], (j, i, x, terms, _) = kept, all_facts(model, R, context)
    w = np.zeros((len(terms), ITEMS, ITEMS))
    w[:, j, i] = terms * np.exp(literal_network(learnt.network, (x - mean) * scale).clip(-15, 15))
    (log_beta, log_p, q), c = learnt.popularity, R.sum(axis=0)

    def parts(steps):
        """Each of the user's items' row of shares, and the row of popularity."""
        own = {j for step in steps for j in step}
        steps = steps if make is AdaptiveSequenceKNN else [own]
        found = {j: np.zeros(ITEMS) for j in own}
        for age, step in enumerate(steps[::-1], 1):
            for j in step:
                found[j] += (float(age) ** -learnt.decays[:, None] * w[:, j]).sum(axis=0)
        popular = np.exp(log_beta) * (c / c.max()) ** np.exp(log_p) * max(len(own), 1) ** q
        return found | {POPULARITY: popular}

    new_R, new = walks(1, 6, has_baskets)
    known, newcomers = model.scores(np.arange(6)), model.scores_new(new_R, new)
    for user in range(6):
        for scores, told in (known, context), (newcomers, new):
            expected = sum(parts(steps_of(told, user)).values())
            np.testing.assert_allclose(scores[user], expected, 2e-3, 1e-5 * abs(expected).max())
    alone = Context(new.events[new.events.user == 3].assign(user=0))
    for item in range(0, ITEMS, 4):
        explained = model.explain(3, item), model.explain_new(new_R[[3]], item, alone)
        for shares, told, scores in zip(explained, (context, new), (known, newcomers), strict=True):
            expected = {j: row[item] for j, row in parts(steps_of(told, 3)).items() if row[item]}
            assert shares == pytest.approx(expected, 2e-3, 1e-7)
            assert sum(shares.values()) == pytest.approx(scores[3, item], 1e-4, 1e-7)
    similar, values = model.similar(5, 3)
    np.testing.assert_allclose(values, w.sum(axis=0)[5, similar], 2e-3)


def test_a_batch_has_every_link_from_a_users_items_to_their_candidates(monkeypatch):
    monkeypatch.setattr(examples, "BEST", 6)
    monkeypatch.setattr(examples, "POPULAR", 3)
    monkeypatch.setattr(examples, "BATCHES", 4)
    model, rng = AdaptiveSequenceKNN(k=5), np.random.default_rng(0)
    known, earlier, hidden = model._hide(*walks(), rng)
    ages, formula = model._ages(known, earlier), model._links_in(known, earlier).formula
    lesson = examples.Lesson(known, ages, hidden)
    batches = examples.batches_of(lesson, known, formula, rng)
    counts, found = known.sum(axis=0), []
    for batch in batches:
        sums = loss.by_candidate(batch, formula.data[batch.link][None])
        found += sums[batch.targets > 0].tolist()
        ends = formula.indices[batch.link]
        shares = batch.item_counts.ravel()[batch.candidate]
        np.testing.assert_allclose(shares, counts[ends] / counts.max())
        assert batch.is_open.ravel()[batch.candidate].all()
    scores, expected = (known @ formula).toarray(), []
    popular = np.argsort(-counts, kind="stable")[:3]
    for user, item in zip(*hidden.nonzero(), strict=True):
        unknown = np.where(known[[user]].toarray()[0], -1, scores[user])
        if item in {*np.argsort(-unknown, kind="stable")[:6], *popular}:
            expected.append(scores[user, item])
    assert 50 < len(expected) < hidden.nnz
    np.testing.assert_allclose(sorted(found), sorted(expected), 1e-5)


@pytest.mark.parametrize("make", [AdaptiveKNN, AdaptiveSequenceKNN])
@pytest.mark.parametrize("orders", ["basket", "time"])
def test_what_is_hidden_never_cuts_through_an_order(make, orders):
    """Each order has three items that no other order of its user has."""
    user, order = np.arange(200).repeat(12), np.tile(np.arange(12) // 3, 200)
    item = np.tile(np.arange(12), 200)
    events = Events(user, item, time=1.0 * order, ties_are_baskets=True)
    if orders == "basket":
        events = replace(events, time=1.0 * item, basket=order)
    context = context_for(make(), events.oldest_first(), None)
    known, _, hidden = make()._hide(events.likes((200, 12)), context, np.random.default_rng(0))
    assert (known + hidden).toarray().tolist() == [[1] * 12] * 200
    assert set(hidden.toarray().reshape(200, 4, 3).sum(axis=2).ravel()) == {0, 3}


@pytest.mark.parametrize("make", [AdaptiveKNN, AdaptiveSequenceKNN])
def test_one_seed_gives_one_result_on_any_number_of_threads(make, monkeypatch):
    monkeypatch.setattr(facts, "BLOCK", 200)
    found = []
    for threads, seed in (1, 0), (3, 0), (1, 1):
        monkeypatch.setattr(compiled, "thread_count", lambda threads=threads: threads)
        found.append(make(epochs=1, seed=seed).fit(*walks()).scores(np.arange(USERS)))
    assert np.array_equal(found[0], found[1]) and not np.array_equal(found[0], found[2])


def test_it_learns_what_the_formula_has_wrong():
    """Users take turns at three series, so their third latest item tells the next."""

    def paths(seed):
        starts = np.random.default_rng(seed).integers(30, size=(500, 3))
        return np.hstack([(starts + turn) % 30 + [0, 30, 60] for turn in range(3)])

    def told(items):
        events = Events(np.arange(len(items)).repeat(items.shape[1]), items.ravel())
        return events.likes((len(items), 90)), Context.of(events)

    def hit_rate(model):
        histories, context = told(paths(1)[:, :-1])
        scores = model.fit(*told(paths(0))).scores_new(histories, context)
        scores[histories.nonzero()] = -np.inf
        return (scores.argmax(axis=1) == paths(1)[:, -1]).mean()

    assert hit_rate(AdaptiveSequenceKNN()) > 0.45
    assert hit_rate(knnlab.SequenceKNN()) < 0.2


@pytest.mark.parametrize("users", [2, 30])
def test_with_too_few_hidden_events_the_formula_stays_and_it_says_so(users):
    R, context = walks(users=users)
    with pytest.warns(UserWarning, match="AdaptiveKNN keeps its starting formula"):
        model = AdaptiveKNN().fit(R)
    everyone = np.arange(users)
    np.testing.assert_array_equal(model.scores(everyone), LearnedKNN(k=200).fit(R).scores(everyone))
    with remarks_to((said := []).append):
        model = AdaptiveSequenceKNN().fit(R, context)
    w = knnlab.SequenceKNN(k=200).fit(R, context)._B.toarray()
    ages = enumerate(steps_of(context, 1)[::-1], 1)
    expected = sum((age**-2 + age**-0.5) / 2 * w[j] for age, [j] in ages)
    np.testing.assert_allclose(model.scores([1])[0], expected, 1e-5)
    assert len(said) == 1 and POPULARITY not in model.explain(1, 0)
