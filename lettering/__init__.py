"""Glyphs, fonts, geometry, signs and the camera."""
