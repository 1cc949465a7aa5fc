"""How figures look and are laid out."""
