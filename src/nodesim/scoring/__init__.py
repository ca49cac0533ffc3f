"""The measures at work on node numbers: between the kernels and the labelled queries."""
