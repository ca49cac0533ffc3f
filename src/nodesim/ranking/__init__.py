"""For any measure: the best pairs, score histograms and probabilities."""
