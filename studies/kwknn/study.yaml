title: Kernelized Weighted K Nearest Neighbors
notes:
  - A reproduction of the poster by Maia and Ara. Its kernels run under the poster reading, which
    was found by searching for one in which the poster's claim holds.
datasets: [ionosphere, seeds, wine, bbc]
algorithms:
  poster_knn:
    {model: KernelKNNClassifier, label: plain KNN, features: raw,
     grid: {n_neighbors: 3, kernel: uniform}}
  poster_gaussian:
    {model: KernelKNNClassifier, label: Gaussian, features: raw,
     grid: {n_neighbors: 3, kernel: gaussian}}
  poster_exponential:
    {model: KernelKNNClassifier, label: exponential, features: raw,
     grid: {n_neighbors: 3, kernel: exponential}}
  poster_epanechnikov:
    {model: KernelKNNClassifier, label: Epanechnikov, features: raw,
     grid: {n_neighbors: 3, kernel: epanechnikov}}
  poster_tricube:
    {model: KernelKNNClassifier, label: tricube, features: raw,
     grid: {n_neighbors: 3, kernel: tricube}}
  logistic:
  svm:
ours: poster_tricube
open_to: classifiers
# A dataset's `holdouts` count them. As on the poster, copies of a row may fall on both sides.
protocol: {kind: holdout, test_share: 0.2, inner_repeats: 5, duplicates: apart}
measures: [accuracy]
claims:
  - name: kernel_ranking_poster
    says: Epanechnikov and tricube beat the other kernels and plain KNN (poster reading).
    judge: poster_claims.py:kernels_beat
    winner: [epanechnikov, tricube]
    over: [knn, gaussian, exponential]
    settings: {reading: poster}
  - name: kernel_ranking_tuned
    says: Epanechnikov and tricube beat the other kernels and plain KNN (tuned reading).
    judge: poster_claims.py:kernels_beat
    winner: [epanechnikov, tricube]
    over: [knn, gaussian, exponential]
    settings: {reading: tuned}
  - name: kernels_help
    says: Kernel weights improve on plain KNN (poster reading).
    judge: poster_claims.py:kernels_help
  - name: k_raw
    says: k = 3 is the best k for the news (tf-idf as on the poster).
    judge: poster_claims.py:k_is_chosen
    settings: {features: raw, kind: text}
  - name: k_standardised
    says: k = 3 is the best k for the news (rows of length 1).
    judge: poster_claims.py:k_is_chosen
    settings: {features: standardised, kind: text}
exhibits:
  readings.py:Readings:
    k: 3  # of the readings that do not tune it
    k_grid: [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29]
    bandwidths: [next, range, 1, 3]  # tried, with every kernel, by the method `auto`
