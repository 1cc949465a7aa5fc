"""The measures for classifiers."""
