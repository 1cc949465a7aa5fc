title: Today's baselines under the KUNN paper's protocol
notes:
  - The splits and fits are those of the study `kunn`, with more algorithms and measures.
datasets: [movielens, yahoo, coat]
algorithms: [kunn, wrmf, bprmf, ub_ib, item_based, user_based, pop, ease, family,
             item_based_unnormalised, kunn_exponents, kunn_items, kunn_users, learned, rp3beta,
             rp3beta_normalised, adaptive]
ours: adaptive
open_to: algorithms
protocols:
  user: {kind: leave_one_out, order: random, repeats: 5, inner_repeats: 5}
  random: {kind: random_selected, inner_repeats: 5, seeds: 5, measures: [auc_amau]}
measures: [hr@10, arhr@10, ndcg@10, auc_aman, coverage@10, popularity@10]
select_by: [hr@10, arhr@10, ndcg@10, auc_aman]
seeds: 3
claims:
  - name: learned_beats_baselines
    says: LearnedKNN has a higher hit rate than EASE and WRMF.
    winner: learned
    over: [ease, wrmf]
    datasets: [movielens, coat_user]
    measures: [hr@10]
  - name: adaptive_beats_tuned
    says: Without a search, AdaptiveKNN has a higher hit rate than LearnedKNN, EASE and WRMF.
    over: [learned, ease, wrmf]
    datasets: [movielens, coat_user]
    measures: [hr@10]
  - name: family_beats_kunn
    says: The searched member of the family outperforms KUNN.
    winner: family
    over: [kunn]
  - name: beats_neighbours
    says: KUNN outperforms the user-based and item-based algorithms.
    winner: kunn
    over: [user_based, item_based]
    measures: [hr@10, arhr@10, auc_aman, auc_amau]
