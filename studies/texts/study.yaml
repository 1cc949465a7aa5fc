title: Does weighting the neighbours help on real text?
notes:
  - Terms are Snowball stems, with no stop words removed, as (1 + log tf) · idf in rows of length 1.
    Every classifier gets the same features, and is tuned on the same folds of the training rows.
datasets:
  r8:
  mr:
  banking77:
  bbc_all:  # which has no published split
    term_weights: log
    stop_words: none
    protocol: {kind: holdout, test_share: 0.33, repeats: 1, inner_repeats: 3}
algorithms:
  learned_knn:
  kernel_knn:
    label: the poster's kernels
    grid:
      n_neighbors: &k [1, 3, 5, 7, 9, 15, 21, 29, 49, 69, 99, 149, 199]
      kernel: [gaussian, exponential, epanechnikov, tricube]
  plain_knn: {model: KernelKNNClassifier, label: plain KNN, grid: {n_neighbors: *k, kernel: uniform}}
  logistic:
    grid: {C: [0.3, 1, 3, 10, 30, 100, 300, 1000], class_weight: [null, balanced]}
  linear_svm:
    grid: {loss: [squared_hinge, hinge], class_weight: [null, balanced], max_iter: 10000}
ours: learned_knn
protocol: {kind: given, inner_repeats: 3}
measures: [accuracy, macro_f1]
select_by: accuracy
claims:
  - name: kernels_help
    says: The poster's kernels beat plain KNN.
    winner: [kernel_knn]
    over: [plain_knn]
    measures: [accuracy]
  - name: solved_weights
    says: Solved weights beat plain KNN and the poster's kernels.
    over: [plain_knn, kernel_knn]
    measures: [accuracy]
  - name: linear_models
    says: Solved weights beat logistic regression and a linear SVM.
    over: [logistic, linear_svm]
    measures: [accuracy]
exhibits:
  among_printed:
    notes:
      - The printed figures are a selection from Table 2 of Yao, Mao and Luo (2019). Fine-tuned
        transformers are known to do better on R8 and MR.
