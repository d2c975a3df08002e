"""The training loop, and one step for each task."""
