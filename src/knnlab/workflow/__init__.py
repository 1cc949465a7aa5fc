"""What the Snakefile needs to know: the config, the plan of a run, and what code a job uses."""
