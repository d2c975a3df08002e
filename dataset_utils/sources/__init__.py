"""Downloads, archives, built-in texts and text boxes."""
