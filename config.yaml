# The datasets and algorithms on offer. studies/ holds the studies that use them, and
# docs/reference/keys.md describes each key.
version: 1
seed: 2014  # every split and model derives its own seed from this and from its name

default: [kunn, kwknn]  # the studies of the default target

# Both take names of datasets, algorithms and classifiers. `only` narrows just the kinds it names.
only: []
skip: []

datasets:
  movielens:
    source: movielens
    label: MovieLens
    like_from: 4
    dislike_up_to: 2
    # One fit takes seconds here, so these replace the wider grids under `algorithms`.
    grids:
      wrmf:
        - {factors: 64, regularization: 30, alpha: 1, epochs: [4, 8]}
        - {factors: [64, 128], regularization: 60, alpha: 4, epochs: [4, 8]}
      bprmf:
        - {factors: 64, epochs: [15, 30], learning_rate: 0.05,
           reg_user: 0.0025, reg_positive: 0.0025, reg_negative: 0.00025}
        - {factors: 64, epochs: [30, 60, 90], learning_rate: 0.03,
           reg_user: 0.005, reg_positive: 0.005, reg_negative: 0.005}
      ease: {regularization: [100, 300, 1000]}
  yahoo: {source: yahoo, label: Yahoo! Music, like_from: 4, dislike_up_to: 2}  # needs a licence
  coat: {source: coat, label: Coat, like_from: 4, dislike_up_to: 2}
  movielens_100k: {source: movielens_100k, label: MovieLens 100K}

  # These come with their authors' splits.
  movielens_folds: {source: movielens_folds, label: MovieLens folds}
  epinions: {source: epinions, label: Epinions}
  gowalla: {source: gowalla, label: Gowalla}
  allrecipes: {source: allrecipes, label: Allrecipes}
  citeulike: {source: citeulike, label: CiteULike}

  # Each user's items, oldest first. The Amazon sets come with an item table.
  amazon_beauty: {source: amazon_beauty, label: Beauty}
  amazon_sports: {source: amazon_sports, label: Sports}
  amazon_toys: {source: amazon_toys, label: Toys}
  tafeng: {source: tafeng, label: Ta-Feng}

  ionosphere: {source: ionosphere, label: Ionosphere, holdouts: 80, figure: figure1}
  seeds: {source: seeds, label: Seeds, holdouts: 80, figure: figure2}
  wine: {source: wine, label: Wine, holdouts: 80, figure: figure3}
  bbc:
    source: bbc
    label: BBC News
    holdouts: 50
    figure: figure4
    classes: [business, sport]
    per_class: 200

  glass: {source: glass, label: Glass}
  ecoli: {source: ecoli, label: Ecoli}
  breast_cancer_wisconsin: {source: breast_cancer_wisconsin, label: Breast cancer (original)}
  sonar: {source: sonar, label: Sonar}
  iris: {source: sklearn_iris, label: Iris}
  breast_cancer: {source: sklearn_breast_cancer, label: Breast cancer (diagnostic)}
  digits: {source: sklearn_digits, label: Digits}
  bbc_all: {source: bbc, label: "BBC News, five classes"}

  # Labelled text, with its authors' split.
  r8: {source: r8, label: R8, term_weights: log, stop_words: none}
  mr: {source: mr, label: MR, term_weights: log, stop_words: none}
  banking77: {source: banking77, label: Banking77, term_weights: log, stop_words: none}

  # An entry of your own that no study names runs in the papers' studies, as this one would:
  # shop: {kind: ratings, path: data/shop.csv}

# A grid is a product of lists, or a list of such products. A random or TPE search takes the
# `space` that the model ships, unless the entry has one.
algorithms:
  kunn:
    model: KUNN
    label: KUNN
    grid: {k_users: [50, 100, 200, 400, 800], k_items: [10, 25, 50, 100, 200]}
  wrmf:
    model: WRMF
    label: WRMF
    grid: {factors: [8, 32], regularization: [1, 4, 15, 60], alpha: [1, 8], epochs: [4, 10]}
  bprmf:
    model: BPRMF
    label: BPRMF
    grid:
      - {factors: [8, 64], epochs: [10, 30, 100], learning_rate: 0.05,
         reg_user: 0.0025, reg_positive: 0.0025, reg_negative: 0.00025}
      - {factors: [8, 64], epochs: [10, 30, 100], learning_rate: 0.05,
         reg_user: 0.02, reg_positive: 0.02, reg_negative: 0.02}
      - {factors: [8, 64], epochs: [10, 30, 100], learning_rate: 0.05,
         reg_user: 0.1, reg_positive: 0.1, reg_negative: 0.1}
  ub_ib:
    model: UserItemEnsemble
    label: UB+IB
    # The two scores have different scales, so the weight λ needs points near 1.
    grid:
      k_users: [25, 50, 100, 200]
      k_items: [10, 100, 500]
      user_weight: [0, 0.25, 0.5, 0.75, 0.9, 0.97, 1]
  item_based:
    model: ItemKNN
    label: item-based
    grid: {k: [5, 10, 20, 50, 150, 500, all]}
  user_based:
    model: UserKNN
    label: user-based
    grid: {k: [10, 25, 50, 100, 200, 400]}
  pop:
    model: Popularity
    label: pop
    space: {}

  item_based_unnormalised:
    model: ItemKNN
    label: item-based, SNorm-
    grid: {k: [5, 10, 20, 50, 150, 500, all], normalize: false}
  ease:
    model: EASE
    label: EASE
    grid: {regularization: [3, 10, 30, 100, 300, 1000]}
  rp3beta:
    model: RP3beta
    label: RP3beta
    grid: {alpha: [0.5, 1], beta: [0.3, 0.5, 0.7], k: [25, 100, 400]}
  rp3beta_normalised:  # the variant that published comparisons use
    model: RP3beta
    label: RP3beta, normalised
    grid:
      {alpha: [1, 1.4], beta: [0.3, 0.5], k: [100, 400], normalize: true, keep_per_target: true}
  learned:
    model: LearnedKNN
    label: LearnedKNN
    grid: {relative_ridge: [0.5, 1.5], popularity: [-0.2, -0.1, 0]}
  adaptive: {model: AdaptiveKNN, label: AdaptiveKNN, space: {}}
  kunn_users:
    model: KUNN
    label: KUNN, user part
    grid: {k_users: [50, 100, 200, 400, 800], k_items: 0}
  kunn_items:
    model: KUNN
    label: KUNN, item part
    grid: {k_users: 0, k_items: [10, 25, 50, 100, 200]}
  kunn_exponents:
    model: UnifiedKNN
    label: KUNN, tuned exponents
    grid: {p_v: [-0.75, -0.5], p_j: [-0.75, -0.5], k_users: [200, 400, 800], k_items: [50, 100, 200]}
  family:  # around the member that benchmarks/search_family.py finds
    model: UnifiedKNN
    label: searched member
    grid:
      - {neighbourhoods: [{v: 1, i: 0.03}, {v: 1, i: 0.1}, {v: 1, i: 0.3}], rescale: none,
         p_v: -0.75, p_i: [-0.5, -0.4], k_users: [100, 200, 400], k_items: [75, 150]}
      - {neighbourhoods: [{v: 1, i: 0.03}, {v: 1, i: 0.1}, {v: 1, i: 0.3}], rescale: v,
         p_v: -0.75, p_i: [-0.5, -0.4], k_users: [200, 400], k_items: 150}
  sequence: {model: SequenceKNN, label: SequenceKNN, grid: {memory: [1, 2, 5, 15], text: [0.05, 0.2]}}
  adaptive_sequence: {model: AdaptiveSequenceKNN, label: AdaptiveSequenceKNN, space: {}}
  adaptive_counts:
    model: AdaptiveSequenceKNN
    label: "AdaptiveSequenceKNN, no item data"
    grid: {features: none}
    space: {}
  markov: {model: Markov, label: Markov, space: {}}
  rules: {model: SequentialRules, label: Sequential Rules, grid: {window: [3, 20], decay: [0.5, 1, 2]}}
  pctm: {model: PCTM, label: PCTM, grid: {smoothing: [1000, 15000], decay: [0.5, 0.7, 0.9]}}
  content: {model: ContentKNN, label: content-based, grid: {k: [20, 100, 500]}}
  buy_again: {model: BuyAgain, label: BuyAgain, grid: {decay: [0.2, 0.8], popularity: [0.2, 0.6, 2]}}
  own_top: {model: OwnTop, label: own top items, space: {}}
  random: {model: Random, label: random, space: {}}

  # Other libraries' models, under the libraries' own parameter names. Those that train in epochs
  # stop early, so that number is only the most. A grid's single values hold in the space too.
  ials:
    model: "irspack:IALSRecommender"
    label: iALS
    grid: {train_epochs: 30, n_components: [32, 128], alpha0: [0.1, 0.3], reg: [0.003, 0.02, 0.1]}
    space:
      n_components: [16, 32, 64, 128, 256]
      alpha0: {low: 0.003, high: 1.0, log: true}
      reg: {low: 0.0001, high: 0.1, log: true}
  slim:
    model: "irspack:SLIMRecommender"
    label: SLIM
    grid: {alpha: [0.0005, 0.005, 0.05, 0.5], l1_ratio: [0.001, 0.01, 0.1]}
    space:
      alpha: {low: 0.0005, high: 1.0, log: true}
      l1_ratio: {low: 0.0001, high: 0.5, log: true}
  multvae:
    model: "recbole:MultiVAE"
    label: MultVAE
    grid: {epochs: 500, train_batch_size: 128, total_anneal_steps: 2000, dropout_prob: [0.3, 0.5, 0.8]}
    space:
      learning_rate: {low: 0.0005, high: 0.005, log: true}
      dropout_prob: {low: 0.2, high: 0.9}
      latent_dimension: [64, 128, 256]
      anneal_cap: {low: 0.02, high: 0.5, log: true}
      total_anneal_steps: [0, 2000]
  lightgcn:
    model: "recbole:LightGCN"
    label: LightGCN
    # RecBole's penalty is a norm, and not its square, so it takes a larger weight than the paper's.
    grid:
      {epochs: 500, train_batch_size: 8192, learning_rate: 0.03, n_layers: [2, 3], reg_weight: [0.03, 0.3]}
    space:
      learning_rate: {low: 0.01, high: 0.1, log: true}
      n_layers: [1, 2, 3, 4]
      reg_weight: {low: 0.003, high: 3.0, log: true}
  sasrec:
    model: "rectools:SASRecModel"
    label: SASRec
    grid: {epochs: 300, session_max_len: 50, n_factors: 64, n_heads: 2, lr: 0.005, dropout_rate: [0.2, 0.5]}
    space:
      n_factors: [32, 64, 128]
      n_blocks: [1, 2]
      dropout_rate: {low: 0.1, high: 0.5}
      lr: {low: 0.001, high: 0.01, log: true}
  bert4rec:
    model: "rectools:BERT4RecModel"
    label: BERT4Rec
    grid: {epochs: 500, session_max_len: 50, n_factors: 64, n_heads: 2, lr: 0.005, mask_prob: [0.2, 0.5]}
    space:
      n_factors: [32, 64, 128]
      n_blocks: [1, 2]
      dropout_rate: {low: 0.1, high: 0.5}
      mask_prob: {low: 0.15, high: 0.6}
      lr: {low: 0.001, high: 0.01, log: true}

# Any scikit-learn classifier.
classifiers:
  learned_knn:
    model: LearnedKNNClassifier
    label: solved weights
    grid: {n_neighbors: [30, 100, 200], gamma: [0.25, 0.5, 1, 2, 4], ridge: [0.01, 0.1, 1]}
  kernel_knn:
    model: KernelKNNClassifier
    label: kernel KNN
    grid:
      n_neighbors: [1, 3, 5, 9, 15, 29, 49, 99]
      kernel: [uniform, gaussian, epanechnikov, tricube, inverse]
  linear_svm:
    model: sklearn.svm.LinearSVC
    label: linear SVM
    grid: {C: [0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30]}
    space: {C: {low: 0.01, high: 30.0, log: true}}
  svm: {model: sklearn.svm.SVC, label: RBF SVM}
  logistic:
    model: sklearn.linear_model.LogisticRegression
    label: logistic regression
    grid: {max_iter: 1000}
