"""What a column holds, and how its cells are spelt."""
