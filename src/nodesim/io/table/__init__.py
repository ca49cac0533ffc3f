"""Tables, in files and in memory: their cells, their header, and which columns are the ends."""
