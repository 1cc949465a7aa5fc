# snakemake --profile profiles/slurm
# Add slurm_account and slurm_partition under default-resources if your cluster needs them.
executor: slurm
jobs: 50
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
default-resources:
  # Minutes: 120 for a search, 30 for a test and 10 for any other job. They are not under
  # set-resources, which that flag would replace as a whole. Each rule states its memory and threads.
  runtime: "(30 if hasattr(input, 'test') else 120) if hasattr(wildcards, 'fit') else 10"
# Small jobs are submitted together. The rules `search` and `test` state their own groups.
groups:
  - prepare=prepare
  - split=prepare
