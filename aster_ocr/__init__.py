"""ASTER, the reader that trains and checks words."""
