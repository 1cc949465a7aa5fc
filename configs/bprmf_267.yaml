# A 267-point search for BPRMF on every dataset, the size of the paper's (whose points are lost):
#
#     snakemake --cores 8 kunn --configfile configs/bprmf_267.yaml
#
# It is 89 training runs of 100 epochs, each measured three times, on each of 25 inner splits:
# 222,500 epochs on MovieLens. At about 0.05 s an epoch that is 3 CPU hours.
algorithms:
  bprmf:
    grid: &search
      - factors: [32, 64, 128]
        epochs: [30, 60, 100]
        learning_rate: [0.02, 0.05]
        reg_user: [0.0025, 0.01]
        reg_positive: [0.0025, 0.01]
        reg_negative: [0.00025, 0.0025, 0.01]
        reg_bias: 0
      - factors: [8, 32, 64, 128]
        epochs: [30, 60, 100]
        learning_rate: [0.02, 0.05]
        reg_user: 0.005
        reg_positive: 0.005
        reg_negative: 0.005
        reg_bias: [0, 0.01]
      - factors: 8
        epochs: [30, 60, 100]
        learning_rate: 0.05
        reg_user: 0.1
        reg_positive: 0.1
        reg_negative: 0.1
        reg_bias: 0
datasets:
  movielens:
    grids:
      bprmf: *search
