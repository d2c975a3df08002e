"""Encoding, finishing and reading QR codes, without TensorFlow."""
