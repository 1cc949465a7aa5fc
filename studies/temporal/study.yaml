title: Does a split by time change the ranking?
notes:
  - The same algorithms with the same budget on MovieLens 100K, where a fifth of the preferences are
    held out at random, as each user's latest, or after one cut in time for everyone.
  - This data played no part in designing LearnedKNN. SequenceKNN's design was checked once on each
    user's last preference but one, and the adaptive models' once on validation data.
  - The adaptive models run at their defaults. SequenceKNN and AdaptiveSequenceKNN use the films'
    titles and genres.
datasets: [movielens_100k]
algorithms: [adaptive, learned, kunn, ease, rp3beta, item_based, user_based, adaptive_sequence,
             adaptive_counts, sequence, pctm, rules, markov, pop]
ours: adaptive
protocols:
  random: {kind: ratio, test_share: 0.2, order: random, repeats: 1}
  latest: {kind: ratio, test_share: 0.2, order: time}
  cut: {kind: time, test_share: 0.2}
measures: [ndcg@10, recall@20]
select_by: ndcg@10
search: {kind: tpe, trials: 30}
seeds: 3
claims:
  - name: learned_beats_baselines
    says: LearnedKNN outperforms KUNN and EASE.
    winner: learned
    over: [kunn, ease]
  - name: adaptive_beats_learned
    says: Without a search, AdaptiveKNN outperforms the tuned LearnedKNN.
    over: [learned]
  - name: adaptive_beats_sequence
    says: Without a search, AdaptiveSequenceKNN outperforms the tuned SequenceKNN.
    winner: adaptive_sequence
    over: [sequence]
  - name: personal_beats_pop
    says: Every personalised algorithm that ignores order outperforms pop.
    winner: [adaptive, learned, kunn, ease, rp3beta, item_based, user_based]
    over: [pop]
