"""The typed config, the studies that it describes, and the files that they need."""
