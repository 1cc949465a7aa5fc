title: What does each part of LearnedKNN add?
notes:
  - Each variant switches one part off or changes k, and has its ridge tuned again.
  - The model was designed on data that included Epinions and Allrecipes.
    MovieLens 100K played no part.
datasets:
  epinions:
  movielens_100k: {protocol: {kind: ratio, test_share: 0.2, order: time}}
  allrecipes:  # where validation picks a high popularity exponent, which the mirror is meant for
    measures: [recall@20]
    skip: [equal_users, formula, k50, k150]
    grids:
      whole: {popularity: 4, relative_ridge: [0.5, 1.5, 4]}
      no_mirror: {popularity: 4, relative_ridge: [0.5, 1.5, 4], mirror: 0}
algorithms:
  whole: {model: LearnedKNN, label: LearnedKNN, grid: &ridges {relative_ridge: [0.5, 1.5, 4]}}
  equal_users: {model: LearnedKNN, label: no weight on users, grid: {<<: *ridges, p_v: 0}}
  formula:
    model: LearnedKNN
    label: no learned weights
    grid: {learn: false, ridge: [10, 100, 1000], relative_ridge: [0.5, 4]}
  no_popularity: {model: LearnedKNN, label: no popularity exponent, grid: {<<: *ridges, popularity: 0}}
  no_mirror: {model: LearnedKNN, label: no mirror, grid: {<<: *ridges, mirror: 0}}
  k50: {model: LearnedKNN, label: k = 50, grid: {<<: *ridges, k: 50}}
  k150: {model: LearnedKNN, label: k = 150, grid: {<<: *ridges, k: 150}}
ours: whole
variants: [equal_users, formula, no_popularity, no_mirror, k50, k150]
measures: [ndcg@10]
claims:
  - {name: users, says: The weight on users helps., over: [equal_users],
     datasets: &both [epinions, movielens_100k]}
  - {name: learning, says: Learning the weights helps., over: [formula], datasets: *both}
  - {name: popularity, says: The popularity exponent helps., over: [no_popularity]}
  - {name: mirror, says: The mirrored weights help., over: [no_mirror]}
  - {name: k, says: 500 neighbours beat 50 and 150., over: [k50, k150], datasets: *both}
