"""AutoBoost's trees: leaf-wise or oblivious, on sampled rows and columns of one-byte bins.

`trees.binary` finds the exact trees that the published algorithms call for. These give that up for
speed: gradients are rounded to integers, and a noisy gain picks among near-equal splits.
"""
