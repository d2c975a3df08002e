"""A local web page for every job."""
