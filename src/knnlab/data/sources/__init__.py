"""The datasets that knnlab knows by name, and where any dataset's files come from."""
