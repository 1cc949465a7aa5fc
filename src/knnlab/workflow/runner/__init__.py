"""How a job is started, sealed and rerun."""
