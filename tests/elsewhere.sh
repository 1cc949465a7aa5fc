#!/usr/bin/env bash
# Runs the demo with the given Snakemake options and compares its tables with a local run's.
# The scratch folder lies in the checkout, where a cluster's nodes can see it.
set -euo pipefail
cd "$(dirname "$0")/.."
.venv/bin/snakemake demo --cores 8
scratch=$(mktemp -d "$PWD/results/elsewhere-XXXX")
.venv/bin/snakemake demo --directory "$scratch" "$@"
for table in results/demo/claims.csv results/demo/{kunn,kwknn}/*.csv; do
  [[ $table == *times* ]] && continue
  cmp "$table" "$scratch/$table"
done
rm -r "$scratch"
echo "The tables are identical."
