"""Users' texts, tables, pictures and styles, and output folders."""
