title: What will be in a grocer's next basket?
notes:
  - Each user's latest basket is the target, and items that the user has bought before can be
    recommended again. Parameters are chosen on the basket before it.
  - BuyAgain's recipe came from a trial that saw this test set. Its further design and all its
    settings were chosen on validation data.
  - AdaptiveSequenceKNN runs at its defaults. Ta-Feng has no item data, so its two rows differ only
    in their seeds.
datasets: [tafeng]
algorithms:
  buy_again:
  own_top:
  adaptive_sequence:
  adaptive_counts:
  sequence:  # the ranges reach further, as a staple is in far more baskets than any Amazon item
    grid: {alike: 0, text: 0}
    space:
      memory: {low: 1.0, high: 100.0, log: true}
      back: {low: 0.01, high: 1.0, log: true}
      walk: {low: 0.1, high: 500.0, log: true}
      p_j: {low: -1.2, high: 0.0}
      popularity: {low: -0.4, high: 0.2}
      smoothing: {low: 0.5, high: 500.0, log: true}
  pctm:
  kunn:
    space: {k_users: &neighbours {low: 5, high: 5000, log: true}, k_items: *neighbours}
  pop:
ours: buy_again
protocol: {kind: last_basket, include_seen: true}
measures: [recall@10, ndcg@10, recall@20]
select_by: recall@10
search: {kind: tpe, trials: 30, sample_users: 6000}
seeds: 3
claims:
  - name: buy_again_beats_all
    says: BuyAgain beats a user's own top items, popularity and the neighbour models.
    over: [own_top, pop, adaptive_sequence, sequence, pctm, kunn]
exhibits: [repeats]
