"""Finding, reading and preparing datasets."""
