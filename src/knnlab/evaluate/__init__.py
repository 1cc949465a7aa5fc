"""Splits, measures, selection and significance."""
