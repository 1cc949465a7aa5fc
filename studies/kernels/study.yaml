title: Should I weight my neighbours, and with what?
notes:
  - Each kernel runs under two readings. At the poster's, features are raw and k is 3. Tuned,
    features are standardised and k is chosen inside each training set.
  - The poster reading was found by a search on the poster's own data. The seven new tables played
    no part in that, and so are its honest test.
datasets:
  ionosphere: {group: poster}
  seeds: {group: poster}
  wine: {group: poster}
  bbc_all: {group: poster}  # 400 of its articles are the poster's
  glass: {group: new}
  ecoli: {group: new}
  breast_cancer_wisconsin: {group: new}
  sonar: {group: new}
  iris: {group: new}
  breast_cancer: {group: new}
  digits: {group: new}
algorithms:
  poster_knn:
    &poster {model: KernelKNNClassifier, features: raw,
             label: "plain KNN, k = 3", grid: {kernel: uniform, n_neighbors: 3}}
  poster_inverse:
    {<<: *poster, label: "inverse distance, k = 3", grid: {kernel: inverse, n_neighbors: 3}}
  poster_gaussian:
    {<<: *poster, label: "Gaussian, k = 3", grid: {kernel: gaussian, n_neighbors: 3}}
  poster_exponential:
    {<<: *poster, label: "exponential, k = 3", grid: {kernel: exponential, n_neighbors: 3}}
  poster_epanechnikov:
    {<<: *poster, label: "Epanechnikov, k = 3", grid: {kernel: epanechnikov, n_neighbors: 3}}
  poster_tricube:
    {<<: *poster, label: "tricube, k = 3", grid: {kernel: tricube, n_neighbors: 3}}
  poster_triangular:
    {<<: *poster, label: "triangular, k = 3", grid: {kernel: triangular, n_neighbors: 3}}
  poster_biweight:
    {<<: *poster, label: "biweight, k = 3", grid: {kernel: biweight, n_neighbors: 3}}
  poster_triweight:
    {<<: *poster, label: "triweight, k = 3", grid: {kernel: triweight, n_neighbors: 3}}
  poster_cosine:
    {<<: *poster, label: "cosine, k = 3", grid: {kernel: cosine, n_neighbors: 3}}
  tuned_knn:
    &tuned {model: KernelKNNClassifier, label: "plain KNN, tuned",
            grid: {kernel: uniform, n_neighbors: &k [1, 3, 5, 7, 9, 11, 15, 21, 29]}}
  tuned_inverse:
    {<<: *tuned, label: "inverse distance, tuned", grid: {kernel: inverse, n_neighbors: *k}}
  tuned_gaussian:
    {<<: *tuned, label: "Gaussian, tuned", grid: {kernel: gaussian, n_neighbors: *k}}
  tuned_exponential:
    {<<: *tuned, label: "exponential, tuned", grid: {kernel: exponential, n_neighbors: *k}}
  tuned_epanechnikov:
    {<<: *tuned, label: "Epanechnikov, tuned", grid: {kernel: epanechnikov, n_neighbors: *k}}
  tuned_tricube:
    {<<: *tuned, label: "tricube, tuned", grid: {kernel: tricube, n_neighbors: *k}}
  tuned_triangular:
    {<<: *tuned, label: "triangular, tuned", grid: {kernel: triangular, n_neighbors: *k}}
  tuned_biweight:
    {<<: *tuned, label: "biweight, tuned", grid: {kernel: biweight, n_neighbors: *k}}
  tuned_triweight:
    {<<: *tuned, label: "triweight, tuned", grid: {kernel: triweight, n_neighbors: *k}}
  tuned_cosine:
    {<<: *tuned, label: "cosine, tuned", grid: {kernel: cosine, n_neighbors: *k}}
  learned_knn:  # nine points, as each tuned kernel has
    grid: {n_neighbors: 100, gamma: [0.5, 1, 2], ridge: [0.01, 0.1, 1]}
  svm:
ours: tuned_tricube
protocol: {kind: holdout, test_share: 0.2, repeats: 20, inner_repeats: 3}
measures: [accuracy, balanced_accuracy]
select_by: accuracy
claims:
  - name: kernel_ranking_poster
    says: At the poster's k, Epanechnikov and tricube beat Gaussian, exponential and plain KNN.
    winner: [poster_epanechnikov, poster_tricube]
    over: [poster_knn, poster_gaussian, poster_exponential]
    measures: [accuracy]
  - name: kernel_ranking_tuned
    says: With k tuned, Epanechnikov and tricube beat Gaussian, exponential and plain KNN.
    winner: [tuned_epanechnikov, tuned_tricube]
    over: [tuned_knn, tuned_gaussian, tuned_exponential]
    measures: [accuracy]
  - name: solved_weights
    says: Solved weights beat tuned plain KNN.
    winner: [learned_knn]
    over: [tuned_knn]
    measures: [accuracy]
exhibits:
  weighting.py:Weighting: {answer_from: new}
