title: What does a transformer gain from a refit?
notes:
  - SASRec is examples/sasrec.py, which needs PyTorch. It has one block of width 64 and is trained
    with a softmax over all items. Two cores limit it to one setting and three seeds, and only its
    number of epochs is chosen on validation data.
  - Under "frozen" a model never learns from the validation items, and under "refit" it does.
  - SequenceKNN runs at its defaults here, and PCTM at its authors' parameters.
datasets: [amazon_beauty]
algorithms:
  sequence: {model: SequenceKNN, label: "SequenceKNN, attributes", grid: {features: tags}}
  sequence_counts: {model: SequenceKNN, label: "SequenceKNN, no item data", grid: {features: none}}
  pctm_authors:
    model: PCTM
    label: "PCTM, authors'"
    grid: {smoothing: 11250, head: 50, decay: 0.6, popularity: -0.04}
  sasrec: {model: "examples/sasrec.py:SASRec", label: SASRec, resources: {threads: 1}}
ours: sequence_counts
protocols:
  frozen: {kind: leave_one_out, order: time, refit: false}
  refit: {kind: leave_one_out, order: time, cold_targets: drop}
measures: [ndcg@10, hr@10]
select_by: ndcg@10
search: {kind: grid, sample_users: 10000}
seeds: 3
claims:
  - name: counts_beat_transformer
    says: Without item data, SequenceKNN beats SASRec.
    over: [sasrec]
  - name: attributes_beat_transformer
    says: With attributes, SequenceKNN beats SASRec.
    winner: sequence
    over: [sasrec]
  - name: pctm_beats_transformer
    says: PCTM beats SASRec under the same protocol.
    winner: pctm_authors
    over: [sasrec]
