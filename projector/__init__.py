"""Finding the style of a photographed word."""
