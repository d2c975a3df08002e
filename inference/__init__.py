"""Making words, datasets and codes from a trained model."""
