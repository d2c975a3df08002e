"""What can be asked of the studio."""

from dataclasses import dataclass

from plumbing.options import File, Request, option


@dataclass(frozen=True, kw_only=True)
class StudioRequest(Request):
    """Open a local web page for every job."""

    port: int | None = option("default: the first free one from 7860", "N", ge=1, le=65535)
    no_browser: bool = option("only print the address", default=False)
    codes_model: File | None = option("default: the shipped one", "DIR")
    words_model: File | None = option("default: the shipped one", "DIR")
