"""The measures for recommenders."""
