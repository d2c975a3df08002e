"""Fine-tuning a recogniser on the user's own crops, and measuring it."""
