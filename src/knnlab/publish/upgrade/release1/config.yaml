# Everything that a run depends on. docs/config.md describes each key.
version: 1
seed: 2014  # every split and model derives its own seed from this and from its name

# Everything below runs, unless these say otherwise. Both take names of datasets, algorithms
# and classifiers. `only` narrows just the kinds that it names.
only: []
skip: []

kunn:
  splits: 5        # outer splits; the random-selected set-up has its one natural split
  inner_splits: 5  # per outer split, for the grid search
  top_n: 10

kwknn:
  test_share: 0.2
  k: 3  # of the readings that do not tune it
  k_grid: [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29]
  bandwidths: [next, range, 1, 3]  # tried, with every kernel, by the method `auto`
  inner_folds: 5                   # for the grids of `classifiers`

datasets:
  movielens:
    source: movielens
    label: MovieLens
    like_from: 4
    dislike_up_to: 2
    # One fit takes seconds here, so these replace the wider grids under `algorithms`.
    grids:
      wrmf:
        - {factors: 64, regularization: 30, alpha: 1, epochs: [4, 8]}
        - {factors: [64, 128], regularization: 60, alpha: 4, epochs: [4, 8]}
      bprmf:
        - {factors: 64, epochs: [15, 30], learning_rate: 0.05,
           reg_user: 0.0025, reg_positive: 0.0025, reg_negative: 0.00025}
        - {factors: 64, epochs: [30, 60, 90], learning_rate: 0.03,
           reg_user: 0.005, reg_positive: 0.005, reg_negative: 0.005}
      ease: {regularization: [100, 300, 1000]}
  yahoo: {source: yahoo, label: Yahoo! Music, like_from: 4, dislike_up_to: 2}  # needs a licence
  coat: {source: coat, label: Coat, like_from: 4, dislike_up_to: 2}

  ionosphere: {source: ionosphere, label: Ionosphere, holdouts: 80, figure: figure1}
  seeds: {source: seeds, label: Seeds, holdouts: 80, figure: figure2}
  wine: {source: wine, label: Wine, holdouts: 80, figure: figure3}
  bbc:
    source: bbc
    label: BBC News
    holdouts: 50
    figure: figure4
    classes: [business, sport]
    per_class: 200

  # Your own:
  # shop: {kind: ratings, path: data/shop.csv}

# A grid is a product of lists, or a list of such products.
algorithms:
  kunn:
    model: KUNN
    label: KUNN
    grid: {k_users: [50, 100, 200, 400, 800], k_items: [10, 25, 50, 100, 200]}
  wrmf:
    model: WRMF
    label: WRMF
    grid: {factors: [8, 32], regularization: [1, 4, 15, 60], alpha: [1, 8], epochs: [4, 10]}
  bprmf:
    model: BPRMF
    label: BPRMF
    grid:
      - {factors: [8, 64], epochs: [10, 30, 100], learning_rate: 0.05,
         reg_user: 0.0025, reg_positive: 0.0025, reg_negative: 0.00025}
      - {factors: [8, 64], epochs: [10, 30, 100], learning_rate: 0.05,
         reg_user: 0.02, reg_positive: 0.02, reg_negative: 0.02}
      - {factors: [8, 64], epochs: [10, 30, 100], learning_rate: 0.05,
         reg_user: 0.1, reg_positive: 0.1, reg_negative: 0.1}
  ub_ib:
    model: UserItemEnsemble
    label: UB+IB
    # The two scores have different scales, so the weight λ needs points near 1.
    grid:
      k_users: [25, 50, 100, 200]
      k_items: [10, 100, 500]
      user_weight: [0, 0.25, 0.5, 0.75, 0.9, 0.97, 1]
  item_based:
    model: ItemKNN
    label: item-based
    grid: {k: [5, 10, 20, 50, 150, 500, all]}
  user_based:
    model: UserKNN
    label: user-based
    grid: {k: [10, 25, 50, 100, 200, 400]}
  pop:
    model: Popularity
    label: pop

  # These run only in the target `extended`.
  item_based_unnormalised:
    model: ItemKNN
    label: item-based, SNorm-
    extended: true
    grid: {k: [5, 10, 20, 50, 150, 500, all], normalize: false}
  ease:
    model: EASE
    label: EASE
    extended: true
    grid: {regularization: [3, 10, 30, 100, 300, 1000]}
  rp3beta:
    model: RP3beta
    label: RP3beta
    extended: true
    grid: {alpha: [0.5, 1], beta: [0.3, 0.5, 0.7], k: [25, 100, 400]}
  kunn_users:
    model: KUNN
    label: KUNN, user part
    extended: true
    grid: {k_users: [50, 100, 200, 400, 800], k_items: 0}
  kunn_items:
    model: KUNN
    label: KUNN, item part
    extended: true
    grid: {k_users: 0, k_items: [10, 25, 50, 100, 200]}
  kunn_exponents:
    model: UnifiedKNN
    label: KUNN, tuned exponents
    extended: true
    grid: {p_v: [-0.75, -0.5], p_j: [-0.75, -0.5], k_users: [200, 400, 800], k_items: [50, 100, 200]}
  family:  # around the member that benchmarks/search_family.py finds
    model: UnifiedKNN
    label: searched member
    extended: true
    grid:
      - {neighbourhoods: [{v: 1, i: 0.03}, {v: 1, i: 0.1}, {v: 1, i: 0.3}], rescale: none,
         p_v: -0.75, p_i: [-0.5, -0.4], k_users: [100, 200, 400], k_items: [75, 150]}
      - {neighbourhoods: [{v: 1, i: 0.03}, {v: 1, i: 0.1}, {v: 1, i: 0.3}], rescale: v,
         p_v: -0.75, p_i: [-0.5, -0.4], k_users: [200, 400], k_items: 150}

# Any scikit-learn classifier, run on the same holdouts as the kernels.
classifiers:
  svm: {model: sklearn.svm.SVC, label: RBF SVM}
  logistic:
    model: sklearn.linear_model.LogisticRegression
    label: logistic regression
    grid: {max_iter: 1000}

# The target `demo` takes everything above, with these changes. Its datasets replace the others.
demo:
  only: []
  skip: []
  kunn: {splits: 2, inner_splits: 2}
  datasets:
    generated: {source: generated_ratings, label: Generated ratings}
    wine: {source: sklearn_wine, label: Wine, holdouts: 10, figure: figure3}
    generated_news:
      source: generated_news
      label: Generated news
      holdouts: 10
      figure: figure4
      stop_words: sklearn
