"""The queries: they check arguments, plan the work and put labels on the results."""
