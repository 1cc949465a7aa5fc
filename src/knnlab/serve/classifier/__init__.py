"""A fitted classifier: from labelled rows to a saved file, and from new rows to their classes."""
