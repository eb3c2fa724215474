"""Trees with two branches a node: CART, trees over PT5 pairs and Hamming trees."""
