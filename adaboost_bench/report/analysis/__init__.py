"""What the scores show: comparisons, significance, claims and published cells."""
