"""A fitted model in the user's own ids: fitting, asking, saving and loading."""
