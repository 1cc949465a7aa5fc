# snakemake --profile profiles/slurm
# Add slurm_account and slurm_partition under default-resources if your cluster needs them.
executor: slurm
jobs: 50
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
default-resources:
  runtime: 10  # minutes; memory and threads are stated in each rule
set-resources:
  search: {runtime: 120}
  test: {runtime: 30}
  top_lists: {runtime: 30}
# Small jobs are submitted together, and each test with its search.
groups:
  - read_ratings=prepare
  - binarise=prepare
  - split=prepare
  - read_table=prepare
  - choose_articles=prepare
  - clean_text=prepare
  - remove_stop_words=prepare
  - stem=prepare
  - count_terms=prepare
  - search=fit
  - test=fit
  - kernel_holdouts=holdouts
  - classifier_holdouts=holdouts
  - kunn_tables=draw
  - kwknn_tables=draw
  - grid_figure=draw
  - explanation_figure=draw
  - box_figure=draw
  - k_figure=draw
  - claims=draw
  - page=draw
group-components:
  - holdouts=10
