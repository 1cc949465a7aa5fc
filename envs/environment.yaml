# For `snakemake --sdm conda`. The Snakefile sets KNNLAB_ENVS to this folder, because
# Snakemake builds the environment from a copy of this file.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - -r ${KNNLAB_ENVS}/requirements.txt
