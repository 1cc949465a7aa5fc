"""From what was read to data that is ready to be split, with an account of each step."""
