"""Recommenders. They know nothing of files, the config or Snakemake."""
