"""A table, and how it is written as CSV, Markdown and LaTeX."""
