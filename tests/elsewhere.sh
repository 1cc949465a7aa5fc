#!/usr/bin/env bash
# Runs the demo with the given Snakemake options and compares its tables with a local run's.
# The scratch folder lies in the checkout, where a cluster's nodes can see it.
set -euo pipefail
cd "$(dirname "$0")/.."
.venv/bin/snakemake demo --cores 8
scratch=$(mktemp -d "$PWD/results/elsewhere-XXXX")
echo 'algorithms: {kunn: {resources: {threads: 2, mem_mb: 3210}}}' > "$scratch/resources.yaml"
.venv/bin/snakemake demo --directory "$scratch" --configfile "$scratch/resources.yaml" --verbose "$@" \
  2>&1 | tee "$scratch/run.log"
for table in results/demo/claims.csv results/demo/{kunn,kwknn}/*.csv; do
  [[ $table == *times* ]] && continue
  cmp "$table" "$scratch/$table"
done
if grep -q 'sbatch call' "$scratch/run.log"; then
  grep 'sbatch call' "$scratch/run.log" | grep -E -- '--mem[ =]3210' | grep -q -- '--cpus-per-task=2'
  echo "KUNN's own resources were in its submissions."
fi
rm -r "$scratch"
echo "The tables are identical."
