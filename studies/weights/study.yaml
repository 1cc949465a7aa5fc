title: What weight does a neighbour deserve?
notes:
  - Nothing is searched here. "Starting formula" is the model whose weights the network corrects.
  - Each variant withholds one group of facts from the network, and trains it again.
  - The adaptive models' design was chosen on these datasets' validation data. The formulas that
    they start from came from trials that saw the test sets.
datasets:
  gowalla:
    measures: &at20 [recall@20, ndcg@20]
    select_by: recall@20
    skip: [adaptive_sequence, sequence_formula, ordered_no_weights, ordered_no_overlaps,
                    ordered_no_counts, ordered_no_walks, ordered_no_recency, ordered_no_features,
                    ordered_no_facts]
  epinions: &whole_only
    skip: [no_weights, no_overlaps, no_counts, no_walks, no_facts, adaptive_sequence,
           sequence_formula, ordered_no_weights, ordered_no_overlaps, ordered_no_counts,
           ordered_no_walks, ordered_no_recency, ordered_no_features, ordered_no_facts]
  movielens_folds: *whole_only
  allrecipes: {<<: *whole_only, measures: *at20, select_by: recall@20}
  citeulike: {<<: *whole_only, measures: [recall@50]}
  amazon_beauty:
    protocol: {kind: leave_one_out, order: time, refit: false}
    skip: [adaptive, formula, no_weights, no_overlaps, no_counts, no_walks, no_facts]
algorithms:
  adaptive:
  formula: {model: LearnedKNN, label: starting formula, grid: {k: 200}}
  no_weights: {<<: &plain {model: AdaptiveKNN}, label: no solved weights, grid: {without: weights}}
  no_overlaps: {<<: *plain, label: no users in common, grid: {without: overlaps}}
  no_counts: {<<: *plain, label: no items' counts, grid: {without: counts}}
  no_walks: {<<: *plain, label: no walk, grid: {without: walks}}
  no_facts: {<<: *plain, label: no facts at all, grid: {without: all}}
  adaptive_sequence: {grid: {features: tags}}
  sequence_formula: {model: SequenceKNN, label: "SequenceKNN, untuned", grid: {features: tags}}
  ordered_no_weights: {<<: &sequence {model: AdaptiveSequenceKNN}, label: no formula's weight,
                       grid: {features: tags, without: weights}}
  ordered_no_overlaps: {<<: *sequence, label: no counts by distance,
                        grid: {features: tags, without: overlaps}}
  ordered_no_counts: {<<: *sequence, label: no items' events, grid: {features: tags, without: counts}}
  ordered_no_walks: {<<: *sequence, label: no walks, grid: {features: tags, without: walks}}
  ordered_no_recency: {<<: *sequence, label: no share of latest events,
                       grid: {features: tags, without: recency}}
  ordered_no_features: {<<: *sequence, label: no facts from features,
                        grid: {features: tags, without: features}}
  ordered_no_facts: {<<: *sequence, label: no facts, grid: {features: tags, without: all}}
ours: adaptive
variants: [no_weights, no_overlaps, no_counts, no_walks, no_facts, ordered_no_weights,
           ordered_no_overlaps, ordered_no_counts, ordered_no_walks, ordered_no_recency,
           ordered_no_features, ordered_no_facts]
measures: [ndcg@10]
seeds: 3
claims:
  - name: learning_helps
    says: AdaptiveKNN beats the formula that it starts from.
    over: [formula]
    datasets: [gowalla, epinions, movielens_folds, allrecipes, citeulike]
  - name: learning_helps_order
    says: AdaptiveSequenceKNN beats the SequenceKNN that it starts from.
    winner: adaptive_sequence
    over: [sequence_formula]
    datasets: [amazon_beauty]
exhibits:
  studies/next_item/parts.py:Parts:
    changes:
      adaptive: [no_weights, no_overlaps, no_counts, no_walks, no_facts, formula]
      adaptive_sequence: [ordered_no_weights, ordered_no_overlaps, ordered_no_counts, ordered_no_walks,
                          ordered_no_recency, ordered_no_features, ordered_no_facts, sequence_formula]
  learnt_weights.py:LearntWeights:
    datasets: [gowalla, epinions, movielens_folds]
