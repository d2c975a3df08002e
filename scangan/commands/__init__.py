"""One module for each command of `scangan`, with a function of the same name."""
