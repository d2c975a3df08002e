"""What each task trains on."""
