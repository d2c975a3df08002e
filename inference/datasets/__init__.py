"""Labelled word pictures for training an OCR."""
