"""Each limit on an input, tried just past it and just within it, under a cap on memory and time."""
