"""Checked QR codes, in memory or written to a folder."""

from inference.codes.batch import Delivery, make_codes
from inference.codes.folder import write_codes
from inference.codes.request import CodeRequest

__all__ = ["CodeRequest", "Delivery", "make_codes", "write_codes"]
