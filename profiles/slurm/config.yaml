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
# Small jobs are submitted together, and each test with its search.
groups:
  - prepare=prepare
  - split=prepare
  - search=fit
  - test=fit
