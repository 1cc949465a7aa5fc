title: Does weighting the neighbours help on an encoder's vectors?
notes:
  - The classifiers are those of the study `texts`. Fits on dense vectors cost more, so the solved
    weights have nine points, and each linear model has eight. The encoder is not fine-tuned.
datasets:
  banking77:
    encoder: sentence-transformers/all-MiniLM-L6-v2
    encoder_revision: 1110a243fdf4706b3f48f1d95db1a4f5529b4d41
algorithms:
  learned_knn:
    grid: {n_neighbors: 100, gamma: [0.5, 1, 2], ridge: [0.01, 0.1, 1]}
  kernel_knn:
    label: the poster's kernels
    grid:
      n_neighbors: &k [1, 3, 5, 7, 9, 15, 21, 29, 49, 69, 99, 149, 199]
      kernel: [gaussian, exponential, epanechnikov, tricube]
  plain_knn: {model: KernelKNNClassifier, label: plain KNN, grid: {n_neighbors: *k, kernel: uniform}}
  logistic:
    grid: {C: [0.3, 1, 3, 10, 30, 100, 300, 1000]}
  linear_svm:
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
