"""What can be asked of codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np


@dataclass(frozen=True)
class CodeRequest:
    """The fields are named as the flags of `infer.py --infer_type qr`."""

    messages: Sequence[str] = ()
    messages_file: Path | None = None
    wifi_ssid: str | None = None
    wifi_password: str | None = None
    wifi_security: str | None = None
    wifi_hidden: bool = False
    vcard: Sequence[str] = ()
    output_dir: Path = Path("output/codes")
    num_inferences: int = 1  # inference i takes seed + i
    seed: int | None = None  # None: a fresh one
    truncation_psi: float = 1.0
    model: Path | None = None
    style: Path | np.ndarray | None = None  # a latents file, or an earlier code's `style.vector`
    style_image: Path | None = None
    look: str | None = None
    colors: Sequence[str] = ()
    logo: Path | None = None
    error_correction: str | None = None  # None: M, or L with a picture
    format: str | None = None  # None: PNG, or TIFF with an ICC profile
    size_px: int | None = None
    size_mm: float | None = None
    dpi: float | None = None
    icc_profile: Path | None = None
    thorough: bool = False
    column: str | None = None
    encoding: str | None = None
    picture: Path | None = None
    focus: Sequence[float] | None = None
    paper: str | None = None  # None: white, or the lightest of `colors`
    logo_size: float | None = None
    caption: str | None = None
    fonts: Path | None = None
    hold_level: bool = False
    bleed_mm: float | None = None
    sheet: str | None = None
    recipe: Path | None = None
    workers: int | None = None
