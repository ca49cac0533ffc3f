"""Running work in chunks on threads or Dask, within the machine's limits."""
