title: Does the same algorithm give the same answer in every library?
notes:
  - Item-based, EASE, iALS and BPR run at matched parameters, in knnlab and in each library that has
    them. Our WRMF is iALS. LensKit and RecBole train BPR with Adam, whose steps and penalty cannot
    be matched, so those two keep their default penalty and stop early.
  - SLIM, MultVAE, LightGCN and KUNN get ten trials each. AdaptiveKNN runs at its defaults.
  - The matched parameters and the rivals' ranges were set after trials on another random split of
    the same data.
datasets: [movielens_100k]
algorithms:
  adaptive:
  kunn:
  slim:
  multvae:
  lightgcn:
  pop:

  # The cosine, and 100 neighbours. Three libraries count an item as its own neighbour.
  item_ours: {model: ItemKNN, label: item-based in knnlab, space: {k: 100, normalize: false}}
  item_implicit: {model: "implicit:CosineRecommender", label: item-based in implicit, space: {K: 101}}
  item_irspack:
    model: "irspack:CosineKNNRecommender"
    label: item-based in irspack
    space: {top_k: 101, normalize: true}
  item_lenskit:
    model: "lenskit:ItemKNNScorer"
    label: item-based in LensKit
    space: {save_nbrs: 100, max_nbrs: 2000}  # the second limits a history, and none is this long
  item_cornac: {model: "cornac:ItemKNN", label: item-based in Cornac, space: {k: 100}}
  item_recbole: {model: "recbole:ItemKNN", label: item-based in RecBole, space: {k: 100}}
  item_rectools:
    model: "rectools:ImplicitItemKNNWrapperModel"
    label: item-based in RecTools
    space: {K: 101}

  ease_ours: {model: EASE, label: EASE in knnlab, space: {regularization: 250}}
  ease_irspack: {model: "irspack:DenseSLIMRecommender", label: EASE in irspack, space: {reg: 250}}
  ease_lenskit: {model: "lenskit:EASEScorer", label: EASE in LensKit, space: {regularization: 250}}
  ease_cornac: {model: "cornac:EASE", label: EASE in Cornac, space: {lamb: 250, posB: false}}
  ease_recbole: {model: "recbole:EASE", label: EASE in RecBole, space: {reg_weight: 250}}
  ease_rectools: {model: "rectools:EASEModel", label: EASE in RecTools, space: {regularization: 250}}

  # A preference weighs 3, and any other pair 1. irspack's objective is ours, halved.
  ials_ours:
    model: WRMF
    label: iALS in knnlab
    space: &ials_ours {factors: 32, regularization: 30, alpha: 2, epochs: 15}
  ials_implicit:
    model: "implicit:AlternatingLeastSquares"
    label: iALS in implicit
    space: &ials_implicit {factors: 32, regularization: 30, alpha: 3, iterations: 15, patience: 0}
  ials_irspack:
    model: "irspack:IALSRecommender"
    label: iALS in irspack
    space:
      {n_components: 32, reg: 15, alpha0: 0.5, nu: 0, loss_type: ORIGINAL, train_epochs: 15, patience: 0}
  ials_lenskit:
    model: "lenskit:ImplicitMFScorer"
    label: iALS in LensKit
    space: &ials_lenskit {embedding_size: 32, regularization: 30, weight: 2, epochs: 15, patience: 0}
  ials_rectools:
    model: "rectools:ImplicitALSWrapperModel"
    label: iALS in RecTools
    space: {factors: 32, regularization: 30, alpha: 3, iterations: 15}

  bpr_ours:
    model: BPRMF
    label: BPR in knnlab
    space: {factors: 64, epochs: 100, learning_rate: 0.05,
            reg_user: 0.01, reg_positive: 0.01, reg_negative: 0.01, reg_bias: 0.01}
  bpr_implicit:
    model: "implicit:BayesianPersonalizedRanking"
    label: BPR in implicit
    space: {factors: 64, iterations: 100, learning_rate: 0.05, regularization: 0.01, patience: 0}
  bpr_lenskit:
    model: "lenskit:FlexMFImplicitScorer"
    label: BPR in LensKit
    space: {preset: bpr, item_bias: true, embedding_size: 64, epochs: 300}
  bpr_cornac:
    model: "cornac:BPR"
    label: BPR in Cornac
    space: &bpr_cornac {k: 64, max_iter: 100, learning_rate: 0.05, lambda_reg: 0.01}
  bpr_recbole:
    model: "recbole:BPR"
    label: BPR in RecBole
    space: {embedding_size: 64, learning_rate: 0.005, epochs: 300}
  bpr_rectools:
    model: "rectools:ImplicitBPRWrapperModel"
    label: BPR in RecTools
    space: {factors: 64, iterations: 100, learning_rate: 0.05, regularization: 0.01}

  # Controls. Each changes one thing, to test the cause of a difference.
  target_ours:
    model: ItemKNN
    label: item-based by target in knnlab
    space: {k: 100, normalize: false, direction: target}
  long_ours: {model: WRMF, label: iALS at 60 epochs in knnlab, space: {<<: *ials_ours, epochs: 60}}
  long_implicit:
    model: "implicit:AlternatingLeastSquares"
    label: iALS at 60 epochs in implicit
    space: {<<: *ials_implicit, iterations: 60}
  long_lenskit:
    model: "lenskit:ImplicitMFScorer"
    label: iALS at 60 epochs in LensKit
    space: {<<: *ials_lenskit, epochs: 60}
  popular_cornac: {model: "cornac:WBPR", label: BPR in Cornac with popular negatives, space: *bpr_cornac}
ours: adaptive
protocol: {kind: ratio, test_share: 0.2, order: random, repeats: 1}
measures: [ndcg@10, recall@20]
select_by: ndcg@10
search: {kind: tpe, trials: 10}
seeds: 3
claims:
  - name: item_agrees
    says: Every library's item-based is within .005 of ours in nDCG@10.
    winner: item_ours
    over: [item_implicit, item_irspack, item_lenskit, item_cornac, item_recbole, item_rectools]
    judge: "agreement.py:agree"
    settings: {margin: 0.005}
  - name: ease_agrees
    says: Every library's EASE is within .005 of ours in nDCG@10.
    winner: ease_ours
    over: [ease_irspack, ease_lenskit, ease_cornac, ease_recbole, ease_rectools]
    judge: "agreement.py:agree"
    settings: {margin: 0.005}
  - name: ials_agrees
    says: Every library's iALS is within .005 of ours in nDCG@10.
    winner: ials_ours
    over: [ials_implicit, ials_irspack, ials_lenskit, ials_rectools]
    judge: "agreement.py:agree"
    settings: {margin: 0.005}
  - name: bpr_agrees
    says: Every library's BPR is within .005 of ours in nDCG@10.
    winner: bpr_ours
    over: [bpr_implicit, bpr_lenskit, bpr_cornac, bpr_recbole, bpr_rectools]
    judge: "agreement.py:agree"
    settings: {margin: 0.005}
  - name: adaptive_beats_rivals
    says: Without a search, AdaptiveKNN outperforms SLIM, MultVAE and LightGCN.
    over: [slim, multvae, lightgcn]
  - name: kunn_beats_rivals
    says: KUNN outperforms SLIM, MultVAE and LightGCN.
    winner: kunn
    over: [slim, multvae, lightgcn]
exhibits:
  agreement.py:Matched:
    groups:
      item-based: [item_ours, item_implicit, item_irspack, item_lenskit, item_cornac, item_recbole,
                   item_rectools]
      item-based by target: [target_ours, item_recbole]
      EASE: [ease_ours, ease_irspack, ease_lenskit, ease_cornac, ease_recbole, ease_rectools]
      iALS: [ials_ours, ials_implicit, ials_irspack, ials_lenskit, ials_rectools]
      iALS at 60 epochs: [long_ours, long_implicit, long_lenskit]
      BPR: [bpr_ours, bpr_implicit, bpr_lenskit, bpr_cornac, popular_cornac, bpr_recbole, bpr_rectools]
  agreement.py:Tuned:
    algorithms: [adaptive, kunn, slim, multvae, lightgcn, pop]
