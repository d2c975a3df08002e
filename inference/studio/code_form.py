"""The Codes tab's fields, and the request that they make."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from dataset_utils.files.tables import LINK
from dataset_utils.user_input import InputError
from inference.codes import CodeRequest
from inference.studio.forms import Form, Seed, Upload

AROUND_LINKS = " \t\r\n\u00a0\u200b\ufeff"


class Kept(Form):
    """What tells one candidate from the others."""

    seed: Seed
    style: list[float] | None = None  # None for a picture that is not painted


class CodeForm(Form):
    kind: Literal["text", "wifi", "vcard", "table"] = "text"
    messages: str = ""
    wifi_ssid: str | None = None
    wifi_password: str | None = None
    wifi_security: str | None = None
    wifi_hidden: bool = False
    vcard: dict[str, str] = Field(default_factory=dict)
    messages_file: Upload | None = None
    column: str | None = None
    encoding: str | None = None

    picture: Upload | None = None
    focus: Annotated[tuple[float, float], BeforeValidator(lambda text: str(text).split())] | None = None
    look: str | None = None
    style_image: Upload | None = None
    kept: Kept | None = None
    seed: Seed | None = None
    colors: str = ""
    paper: str | None = None
    logo: Upload | None = None
    logo_size: float | None = None
    caption: str | None = None
    fonts: Upload | None = None
    error_correction: Literal["L", "M", "Q", "H"] | None = None
    hold_level: bool = False

    size_mm: float | None = None
    size_px: int | None = None
    dpi: float | None = None
    bleed_mm: float | None = None
    format: str | None = None
    icc_profile: Upload | None = None
    thorough: bool = False
    sheet: str | None = None

    def request(self, model: Path | None) -> CodeRequest:
        if self.kind == "table" and not self.messages_file:
            raise InputError("add a list or a table to --messages_file")
        if self.kind == "text" and not self.messages.strip(AROUND_LINKS):
            raise InputError("--messages is empty: type what the code should say")
        if self.kind == "vcard" and not self.vcard.get("name", "").strip():
            raise InputError("a contact card needs a --vcard.name")
        request = self.filling(
            CodeRequest,
            messages=[as_meant(self.messages)] if self.kind == "text" else [],
            vcard=[f"{key}={text}" for key, text in self.vcard.items()],
            colors=[self.colors] if self.colors else [],
            model=model,
        )
        if not self.kept:
            return request
        style = np.array(self.kept.style, np.float32) if self.kept.style else None
        return replace(request, seed=self.kept.seed, style=style, look=None, style_image=None)


def as_meant(typed: str) -> str:
    """Pasting brings spaces and line breaks along, which would break a link. Other text stays as it is."""
    bare = typed.strip(AROUND_LINKS)
    return bare if LINK.match(bare) or len(bare.split()) == 1 else typed


class RecipeForm(Form):
    recipe: Upload
