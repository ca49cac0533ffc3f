"""The Numba decorators, and the compiled steps that the families share."""
