"""A network with its results, for other people's tools: GraphML, GEXF and a web page."""
