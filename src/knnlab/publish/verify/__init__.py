"""Comparing the tables of two runs."""
