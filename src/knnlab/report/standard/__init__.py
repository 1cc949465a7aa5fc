"""The exhibits of every study. A new file here is found by itself."""
