"""A user's file, read one way: bytes, then cells, then columns, then events or examples."""
