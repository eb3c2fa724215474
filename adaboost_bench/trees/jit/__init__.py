"""What the kernels need from Numba: compiling, vector instructions and bundles of arrays."""
