"""What every layer uses: errors, whole files, and loading a user's code."""
