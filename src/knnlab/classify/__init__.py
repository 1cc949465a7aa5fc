"""Kernel-weighted nearest-neighbour classification."""
