"""The compiled loops, and the only code that imports Numba: arrays in, arrays out."""
