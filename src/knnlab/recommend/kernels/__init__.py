"""Numerical routines, and what compiled code needs."""
