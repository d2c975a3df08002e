"""From texts to checked word pictures."""
