title: Unifying Nearest Neighbors Collaborative Filtering
notes:
  - A reproduction of Verstrepen and Goethals (RecSys 2014), which proposes KUNN.
  - Verdicts on datasets that the paper did not use show how far a claim carries, not whether the
    paper was right.
datasets: [movielens, yahoo, coat]
algorithms: [kunn, wrmf, bprmf, ub_ib, item_based, user_based, pop]
ours: kunn
open_to: algorithms
protocols:  # a dataset runs under each that it can serve
  user: {kind: leave_one_out, order: random, repeats: 5, inner_repeats: 5}
  random: {kind: random_selected, inner_repeats: 5, seeds: 5, measures: [auc_amau]}
measures: [hr@10, arhr@10, auc_aman]
select_by: [hr@10, arhr@10, ndcg@10, auc_aman]  # as in `extended`, so that the two share their fits
claims:
  - name: five_of_seven
    says: KUNN is the best algorithm in five of Table 3's seven rows.
    judge: kunn_claims.py:five_of_seven
    datasets: [all]
  - name: beats_neighbours
    says: KUNN outperforms the user-based and item-based algorithms.
    over: [user_based, item_based]
  - name: beats_factorisation
    says: KUNN outperforms matrix factorisation.
    over: [wrmf, bprmf]
  - name: beats_ensemble
    says: KUNN outperforms UB+IB.
    over: [ub_ib]
  - name: user_beats_item
    says: On MovieLens, user-based clearly outperforms item-based.
    winner: user_based
    over: [item_based]
    datasets: [movielens]
  - name: item_beats_user
    says: On Yahoo! Music, item-based clearly outperforms user-based.
    winner: item_based
    over: [user_based]
    datasets: [yahoo_user]
  - name: ensemble
    says: UB+IB cannot outperform the better of its two parts.
    judge: kunn_claims.py:ensemble_adds_nothing
  - name: bprmf
    says: "BPRMF disappoints: it trails KUNN and WRMF."
    winner: [kunn, wrmf]
    over: [bprmf]
  - name: beats_pop
    says: Every personalised algorithm outperforms pop.
    winner: [kunn, wrmf, bprmf, ub_ib, item_based, user_based]
    over: [pop]
exhibits:
  - paper_tables.py:PaperTables
  - pop_protocols.py:PopProtocols
  - auc_reading.py:AucReading
  - explanations.py:Explanations
