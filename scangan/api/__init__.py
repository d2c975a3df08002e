"""The functions and results that `import scangan` gives."""
