"""Results into tables, comparisons, significance tests, figures and the page."""
