"""Archiving a run, and comparing one run with another."""
