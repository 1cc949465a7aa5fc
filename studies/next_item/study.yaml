title: Is a transformer needed to predict the next item?
notes:
  - Each user's last item is the target, and parameters are chosen on the last but one. Under
    "refit" the tested model also learns from that item, and targets that training lacks are left
    out. Under "frozen" it does not learn from it, and such targets count as misses.
  - By our reading of their code, Petrov et al. (RecSys 2026) test their counting models
    under "refit" and their transformers under "frozen". Each printed figure stands here under its
    own protocol alone.
  - SequenceKNN's recipe came from trials that saw these test sets. Its further design and all its
    settings were chosen on validation data, as were AdaptiveSequenceKNN's, which builds on it.
  - AdaptiveSequenceKNN knows what share of an item's events are a user's latest. That tells which
    items are recent, and under both protocols training holds other users' later events.
  - Rows marked "authors'" use their parameters. AdaptiveSequenceKNN and the row marked "untuned" use
    our defaults. Every other algorithm that has parameters is tuned here, with the same number of
    trials.
datasets:
  amazon_beauty:
    grids:
      rules_authors: {window: 10, k: 100, length: 10, decay: 2}
      pctm_authors: {window: 10, smoothing: 11250, head: 50, decay: 0.6, popularity: -0.04}
  amazon_sports:
    skip: [sequence_titles]
    grids:
      rules_authors: {window: 30, length: 20, decay: 1}
      pctm_authors: {window: 10, smoothing: 15000, head: 10, head_mass: 0.8, decay: 0.7}
  amazon_toys:
    skip: [sequence_titles]
    grids:
      rules_authors: {window: 30, length: 10, decay: 1}
      pctm_authors: {window: 20, distance_power: 0, distance_decay: 0.7, smoothing: 15000,
                     head: 7, head_mass: 0.8, decay: 0.6}
algorithms:
  adaptive_sequence: {grid: {features: tags}}
  adaptive_counts:
  sequence: {model: SequenceKNN, label: SequenceKNN, grid: {features: tags}}
  sequence_counts:
    model: SequenceKNN
    label: "SequenceKNN, no item data"
    grid: {features: none, alike: 0, text: 0}
  sequence_titles: {model: SequenceKNN, label: "SequenceKNN, with titles"}
  pctm:
  rules:
  kunn:
    space: {k_users: &neighbours {low: 5, high: 5000, log: true}, k_items: *neighbours}
  learned:
  markov:
  pop:
  pctm_authors: {model: PCTM, label: "PCTM, authors'", space: {}}
  rules_authors: {model: SequentialRules, label: "Sequential Rules, authors'", space: {}}
  shuffled: {model: "control.py:Shuffled", label: order shuffled, grid: {features: tags}}
  # The ablation takes one part at a time from the defaults.
  sequence_defaults: &untuned
    {model: SequenceKNN, label: "SequenceKNN, untuned", space: {}, grid: {features: tags}}
  no_walk: {<<: *untuned, label: no walk, grid: {features: tags, walk: 0}}
  no_alike: {<<: *untuned, label: no step by features, grid: {features: tags, alike: 0}}
  no_text: {<<: *untuned, label: no direct similarity, grid: {features: tags, text: 0}}
  no_back: {<<: *untuned, label: no earlier items, grid: {features: tags, back: 0}}
  no_exponents: {<<: *untuned, label: no exponents, grid: {features: tags, p_j: 0, popularity: 0}}
  no_logarithm: {<<: *untuned, label: no logarithm, grid: {features: tags, smoothing: 1000000}}
  latest_only: {<<: *untuned, label: latest item alone, grid: {features: tags, memory: 0.001}}
ours: adaptive_sequence
variants: [adaptive_counts, sequence_counts, sequence_titles, shuffled, sequence_defaults, no_walk,
           no_alike, no_text, no_back, no_exponents, no_logarithm, latest_only]
protocols:
  frozen: {kind: leave_one_out, order: time, refit: false}
  refit: {kind: leave_one_out, order: time, cold_targets: drop}
measures: [ndcg@10, hr@10, ndcg@5, hr@5, ndcg@20, hr@20]
select_by: ndcg@10
search: {kind: tpe, trials: 40, sample_users: 20000}
seeds: 3
claims:
  - name: sequence_beats_counting
    says: With attributes, SequenceKNN beats PCTM and Sequential Rules.
    winner: sequence
    over: &counting [pctm, pctm_authors, rules, rules_authors]
    measures: &at10 [ndcg@10, hr@10]
  - name: counts_beat_counting
    says: Without item data, SequenceKNN beats PCTM and Sequential Rules.
    winner: sequence_counts
    over: *counting
    measures: *at10
  - name: order_helps
    says: SequenceKNN beats itself on shuffled histories, and the models that ignore order.
    winner: sequence
    over: [shuffled, kunn, learned]
    measures: *at10
  - name: attributes_help
    says: Attributes help SequenceKNN.
    winner: sequence
    over: [sequence_counts]
    measures: *at10
  - name: adaptive_beats_sequence
    says: With attributes and no search, AdaptiveSequenceKNN beats the tuned SequenceKNN.
    over: [sequence]
    measures: *at10
  - name: adaptive_counts_beat_counting
    says: Without item data or a search, AdaptiveSequenceKNN beats every model that has no item data.
    winner: adaptive_counts
    over: [sequence_counts, pctm, pctm_authors, rules, rules_authors]
    measures: *at10
exhibits:
  among_printed:
    reproduces: {markov: MC, rules_authors: SeqRules, pctm_authors: PCTM}
    rank_of: [adaptive_sequence, adaptive_counts, sequence, sequence_counts, sequence_titles]
    left_out: [shuffled, no_walk, no_alike, no_text, no_back, no_exponents, no_logarithm, latest_only]
    marks:
      uses item data: [adaptive_sequence, sequence, sequence_titles, sequence_defaults, FDSA, GRAM, S3-Rec]
    notes:
      - Figures that were quoted without their protocol are left out.
      - Petrov et al. break ties by id, and we take the expectation over them. That moves MC, which
        has many.
      - We lack BSARec's nDCG on Toys, where its HR@5 is reported above ICSRec's. So the best printed
        nDCG there may be too low.
  parts.py:Parts:
    changes:
      sequence: [sequence_titles, sequence_defaults, sequence_counts, shuffled]
      sequence_defaults: [no_walk, no_alike, no_text, no_back, no_exponents, no_logarithm, latest_only]
