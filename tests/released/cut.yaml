datasets:
  generated: {source: generated_ratings, label: Generated ratings}
  wine: {source: sklearn_wine, holdouts: 3}
algorithms:
  kunn: {grid: [{k_users: [50, 100], k_items: [10, 25]}]}
  wrmf: {grid: [{factors: 4, regularization: [1, 5], alpha: 1, epochs: 2}]}
  ease: {grid: [{regularization: [10, 100]}]}
only: [generated_user, wine, kunn, wrmf, pop, ease, svm]
kunn: {splits: 1, inner_splits: 1}
