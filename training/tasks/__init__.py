"""One step for each model."""
