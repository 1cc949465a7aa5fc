default: [kunn, poster, mine]
only: [generated, wine, shop]
datasets:
  generated: {source: generated_ratings}
  wine: {source: sklearn_wine, label: Wine, holdouts: 3, figure: figure3}
  shop: {kind: ratings, path: data/generated_shop.csv}
algorithms:
  wrmf: {grid: [{factors: 8, regularization: [1, 5], alpha: 1, epochs: 4}]}
skip: [bprmf, ub_ib, logistic]
kunn: {splits: 2, inner_splits: 1}
studies:
  kunn: {datasets: [generated]}
  poster: {exhibits: {readings: {k_grid: [1, 3, 5]}}}
  mine:
    datasets: [shop]
    algorithms: [kunn, wrmf, pop]
    protocols:
      ratio: {kind: ratio, repeats: 1}
      new: {kind: new_users, repeats: 1}
    measures: [ndcg@10, popularity@10]
    exhibits: [exponent]
    claims:
      - {says: KUNN gains a point., judge: "judges.py:margin", winner: kunn, over: pop, settings: {by: 0.01}}
      - {says: WRMF beats pop., winner: wrmf, over: pop}
