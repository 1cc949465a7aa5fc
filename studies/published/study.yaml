title: KUNN, LearnedKNN and AdaptiveKNN on published benchmarks
notes:
  - Three papers released their splits and compared up to 22 methods on them. None ran KUNN. They are
    Anelli et al. (UMAP 2022), Anelli et al. (RecSys 2023) and Ferrari Dacrema et al. (TOIS 2021).
  - Rows marked "authors'" use the papers' parameters. AdaptiveKNN and the row marked "untuned" use
    our defaults. Every other algorithm is tuned here on validation data, with the same number of
    trials, in ranges that one rule gives.
  - LearnedKNN's recipe came from trials that saw these test sets. Its further design and all its
    settings were chosen on validation data, as were AdaptiveKNN's, which builds on it.
  - A model may take 6 GB, which leaves its job room under 8.
datasets:
  movielens_folds:
    measures: &a22 [ndcg@10, ndcg@20, recall@10, recall@20, precision@10, precision@20, mrr@10, mrr@20]
    select_by: ndcg@10
    grids:
      item_authors: {<<: &item {direction: target, include_self: true, normalize: false},
                     k: 95, similarity: cosine}
      user_authors: {<<: &user {direction: source, include_self: true, weighted: true, normalize: false},
                     k: 117, similarity: correlation}
      rp3beta_authors: {<<: &walk {normalize: true, keep_per_target: true},
                        k: 158, alpha: 1.4350197, beta: 0.3265517}
  epinions:
    measures: *a22
    select_by: ndcg@10
    grids:
      item_authors: {<<: *item, k: 137, similarity: cosine}
      user_authors: {<<: *user, k: 139, similarity: cosine}
      rp3beta_authors: {<<: *walk, k: 144, alpha: 0.8719344, beta: 0.2483698}
  gowalla:
    skip: [ease_authors]
    grids:
      item_authors: {<<: *item, k: 508, similarity: dot}
      user_authors: {<<: *user, k: 146, similarity: cosine}
      rp3beta_authors: {<<: *walk, k: 777, alpha: 0.5663562, beta: 0.0010854}
  allrecipes:
    skip: [item_authors, user_authors, rp3beta_authors, ease_authors]
  citeulike:
    measures: [recall@50]
    skip: [item_authors, user_authors, ease_authors]
    grids:
      rp3beta_authors: {<<: *walk, k: 710, alpha: 0, beta: 0}
# One rule gives every tuned algorithm its ranges, by the kind of each parameter.
algorithms:
  adaptive:
  learned:
    space:
      k: {low: 5, high: 500, log: true}  # the one exception: a fit's time grows with k²
      ridge: &penalty {low: 0.1, high: 10000.0, log: true}
      relative_ridge: &weight {low: 0.01, high: 100.0, log: true}
      mirror: *weight
      popularity: &exponent {low: -1.0, high: 1.0}
      p_v: *exponent
  kunn:
    space: {k_users: &neighbours {low: 5, high: 5000, log: true}, k_items: *neighbours}
  family:
    model: UnifiedKNN
    label: "family, free exponents"
    space: {k_users: *neighbours, k_items: *neighbours, p_i: *exponent, p_v: *exponent, p_j: *exponent}
  ease:
    space: {regularization: *penalty}
  rp3beta:
    space:
      k: *neighbours
      alpha: &power {low: 0.0, high: 2.0}
      beta: *power
      normalize: &switch [false, true]
      keep_per_target: *switch
  # The asymmetric cosine includes the plain one, and is the one whose alpha always has an effect.
  item_based:
    space: {k: *neighbours, similarity: asymmetric, alpha: *power, shrinkage: *penalty,
            normalize: *switch, direction: [source, target]}
  user_based:  # with `direction: target`, normalize would change no ranking
    space: {k: *neighbours, similarity: asymmetric, alpha: *power, shrinkage: *penalty,
            normalize: *switch, direction: source, weighted: true}
  pop:
  # An empty space leaves the grid's one point.
  learned_defaults: {model: LearnedKNN, label: "LearnedKNN, untuned", space: {}}
  ease_authors: {model: EASE, label: "EASE, authors'", space: {}, grid: {regularization: 238.5621338}}
  rp3beta_authors: {model: RP3beta, label: "RP3beta, authors'", space: {}}
  item_authors: {model: ItemKNN, label: "item-based, authors'", space: {}}
  user_authors: {model: UserKNN, label: "user-based, authors'", space: {}}
ours: adaptive
variants: [learned_defaults]
protocol: {kind: given}
measures: [recall@20, ndcg@20]
select_by: recall@20
search: {kind: tpe, trials: 50, sample_users: 4000}
seeds: 3
max_gigabytes: 6
claims:
  - name: beats_neighbours
    says: KUNN beats user-based and item-based.
    winner: kunn
    over: [user_based, item_based]
  - name: learned_beats_neighbours
    says: LearnedKNN beats KUNN, RP3beta, user-based and item-based.
    winner: learned
    over: [kunn, rp3beta, item_based, user_based]
  - name: learned_beats_ease
    says: LearnedKNN beats EASE.
    winner: learned
    over: [ease]
  - name: adaptive_beats_tuned
    says: Without a search, AdaptiveKNN beats every tuned neighbour model.
    over: [learned, kunn, family, rp3beta, item_based, user_based]
exhibits:
  among_printed:
    reproduces:
      {pop: MostPop, item_authors: ItemKNN, user_authors: UserKNN, rp3beta_authors: RP3beta,
       ease_authors: EASE}
    reproduces_on: {citeulike: {pop: TopPopular}}
    rank_of: [kunn, learned, adaptive]
    notes:
      - We infer two slips in Anelli et al. (2022). Their EASE rows equal the best single fold, and
        not the mean of five. Their Epinions table has precision and recall at 10 exchanged. Both
        are shown as printed.
      - Anelli et al. (2023) did not binarise Allrecipes, so their figures for models that weigh
        ratings differ there.
      - GR-MC (Scientific Reports, 2025) prints a Recall@20 of .2081 and an nDCG@20 of .1640 on
        Gowalla. It is left out, as we could not check its split.
  validation.py:Validation:
    authors: {item_based: item_authors, user_based: user_authors, rp3beta: rp3beta_authors,
              ease: ease_authors}
  exponent.py:Exponent:
