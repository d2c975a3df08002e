"""Checked QR codes, in memory or written to a folder."""

from inference.codes.batch import CodeRequest, Delivery, make_codes, write_codes

__all__ = ["CodeRequest", "Delivery", "make_codes", "write_codes"]
