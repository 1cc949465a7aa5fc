"""From the config as it is written to the descriptions of its studies."""
