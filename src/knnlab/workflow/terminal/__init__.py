"""What a run shows, in place of Snakemake's bookkeeping."""
