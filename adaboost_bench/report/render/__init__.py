"""Blocks into a format: the terminal, Markdown, LaTeX, HTML and plots."""
