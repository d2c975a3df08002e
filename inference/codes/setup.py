"""From a request to the maker of its codes. Pictures, colours and sizes are read and checked here."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PIL import Image

from inference.codes import loops
from inference.codes.clips import Clip
from inference.codes.designs import MarkAmongDots, PaintedPicture, Painting, Photograph
from inference.codes.formats import CMYK_FORMATS, LOOP_FORMATS, LOSSY_FORMATS, FileFormat
from inference.codes.maker import CodeMaker
from inference.codes.posters import Poster, PosterMaker, glowing
from inference.codes.print_sheet import label_size_mm
from inference.codes.request import MAX_FRAMES, CodeRequest
from inference.codes.sizes import BOX_MARGIN, MAX_SIZE_PX, MM_PER_INCH, PrintSize
from plumbing.colours import hex_name, parse_colours
from plumbing.errors import NOTICES, OPTION, InputError
from plumbing.options import is_given
from plumbing.pictures import LUMA, bare_png, frame_count, read_rgba
from plumbing.workers import MOST_THREADS, worker_count
from qr_codes import tones
from qr_codes.colors import WHITE, Palette
from qr_codes.inks import Inks, own_paper, parse_inks
from qr_codes.logo import Logo
from qr_codes.marks import Mark, flat_colours
from qr_codes.subject import KEPT_PX, MAPS, Subject, framed, subject_of, unframed_subject

LOGO_PX = 4096
# Each option, and those that it cannot go with.
CLASHES = {
    "picture": "logo",
    "inks": "colors",
    "frames": "icc_profile sheet",
    "into": "picture logo frames caption paper size_px size_mm dpi bleed_mm icc_profile sheet",
}

Kept = dict[str, Callable[[], bytes]]  # what encodes each picture that a recipe keeps


def code_maker(request: CodeRequest, painted: bool, band: float) -> tuple[CodeMaker, Kept]:
    """Build the maker. `painted` gives a picture a style, and `band` is the tallest caption's height."""
    for name, others in CLASHES.items():
        for other in others.split():
            if is_given(getattr(request, name)) and is_given(getattr(request, other)):
                raise InputError(f"give {OPTION[name]} or {OPTION[other]}, not both")
    if request.fonts and not request.fonts.is_file():
        raise InputError(f"for captions, {OPTION.fonts} names one font file, and {request.fonts} is not one")
    shared: dict[str, Any] = {
        **_colours(request),
        "level": request.error_correction,
        "hold_level": bool(request.hold_level),
        # Version 1 has no alignment pattern, and without one, curved shapes are misread when tilted.
        "least_version": request.qr_version or (2 if request.inks else 1),
    }
    if request.into:
        return _poster_maker(request, shared, painted), {}
    frames = frame_count(request.picture) if request.picture else 1
    file_format = _file_format(request, shared, frames)
    is_loop = bool(request.frames) or (frames > 1 and file_format.name in LOOP_FORMATS)
    shared["size"] = _size(request, band, file_format.name if is_loop else None)
    kept: Kept = {}
    clip = as_subject = None
    if not request.picture:
        logo = read_rgba(request.logo, LOGO_PX) if request.logo else None
        design = Painting(**shared, logo=Logo(logo, request.logo_size) if logo else None)
        kept = {"logo": partial(bare_png, logo)} if logo else {}
    else:
        # Framing may show only a third of a photograph. An SVG is shown whole, and is slow to draw large.
        zoom = 1 if request.picture.suffix.lower() == ".svg" else 3
        picture = read_rgba(request.picture, min(zoom * _most_px(shared["size"]), MAX_SIZE_PX))
        clip = Clip(request.picture, picture, request.focus) if is_loop and frames > 1 else None
        design, picture, as_subject = _showing(
            clip.mean if clip else picture, request, shared, painted, bool(clip)
        )
        kept = {"picture": clip.png if clip else partial(bare_png, picture)}
    if design.logo and design.inks:
        _notice_other_colours(design.logo, design.inks)
    settings = design, file_format, bool(request.thorough), request.fonts
    if not is_loop:
        return CodeMaker(*settings), kept
    if not (clip or design.needs_painter):
        raise InputError(
            f"in a still {OPTION.picture} nothing moves: for {OPTION.frames}, give a {OPTION.look} too"
        )
    durations = tuple(clip.durations if clip else [loops.FRAME_MS] * (request.frames or 0))
    workers = min(worker_count(request.workers), MOST_THREADS)
    return loops.LoopMaker(
        *settings, durations=durations, workers=workers, clip=clip, as_subject=as_subject
    ), kept


def _colours(request: CodeRequest) -> dict[str, Any]:
    colours, inks = parse_colours(request.colors or ()), parse_inks(request.inks) if request.inks else None
    palette = Palette.of(colours) if len(colours) else None
    paper: np.ndarray | None = palette.paper if palette else own_paper(inks) if inks else WHITE
    if request.paper is not None and request.paper.strip().lower() == "transparent":
        paper = None
    elif request.paper is not None:
        if len(given := parse_colours([request.paper])) != 1:
            raise InputError(f"{OPTION.paper} takes one colour or 'transparent', not {request.paper!r}")
        paper = given[0]
    for added in palette.added if palette else ():
        NOTICES.info("Added the colour %s, for enough contrast to scan", hex_name(added))
    return {"palette": palette, "paper": paper, "inks": Inks(inks, paper) if inks else None}


def _file_format(request: CodeRequest, shared: dict[str, Any], picture_frames: int) -> FileFormat:
    is_printed = request.icc_profile or request.sheet or request.size_mm or shared["paper"] is None
    moves = request.frames or (picture_frames > 1 and not is_printed)
    usual = "gif" if request.picture and request.picture.suffix.lower() == ".gif" else "webp"
    chosen = FileFormat(
        request.format or (usual if moves else None), request.icc_profile, shared["paper"] is None
    )
    if chosen.name == "svg" and not request.inks:
        raise InputError(f"an SVG holds flat colours: give {OPTION.inks}, such as black")
    if shared["paper"] is None and request.icc_profile and not (request.inks and chosen.name == "pdf"):
        raise InputError(f"{OPTION.paper} transparent does not go with CMYK")
    if request.frames and chosen.name not in LOOP_FORMATS:
        raise InputError(f"{OPTION.frames} needs {OPTION.format} {' or '.join(LOOP_FORMATS)}")
    if (request.frames or picture_frames > 1) and chosen.name in LOOP_FORMATS:
        if shared["paper"] is None:
            raise InputError(f"{OPTION.paper} transparent does not go with a code that moves")
        if picture_frames > MAX_FRAMES:
            raise InputError(f"{OPTION.picture} has {picture_frames} frames, and the limit is {MAX_FRAMES}")
        if picture_frames > 1 and request.frames not in (None, picture_frames):
            raise InputError(
                f"{OPTION.picture} keeps its own {picture_frames} frames: leave out {OPTION.frames}"
            )
    elif picture_frames > 1:
        NOTICES.info(f"{OPTION.picture} is animated, and a {chosen.name} shows one frame of it")
    return chosen


def _size(request: CodeRequest, band: float, loop_format: str | None) -> PrintSize:
    size_mm = request.size_mm
    if request.sheet and not size_mm and not (request.size_px and request.dpi):
        size_mm = label_size_mm(request.sheet, band)
    size = PrintSize(request.size_px, size_mm, request.dpi, request.bleed_mm or None, request.detail_mm)
    return replace(size, module_px=loops.MODULE_PX[loop_format]) if loop_format else size


def _most_px(size: PrintSize) -> int:
    return max(KEPT_PX, size.size_px or round((size.size_mm or 0) * size.resolution / MM_PER_INCH))


def _showing(
    picture: Image.Image, request: CodeRequest, shared: dict[str, Any], painted: bool, moves: bool
) -> tuple[Painting, Image.Image, Callable[[Image.Image], Subject] | None]:
    """Choose the design for a picture. Also returns what it keeps of that, and how it treats a frame."""
    size, palette, paper = (
        shared["size"],
        shared["palette"],
        WHITE if shared["paper"] is None else shared["paper"],
    )
    most_px = _most_px(size)
    if (
        not (painted or request.focus or MAPS in picture.info)
        and (colours := flat_colours(picture)) is not None
    ):
        picture.thumbnail((most_px, most_px), Image.Resampling.HAMMING)
        return MarkAmongDots(**shared, logo=Mark(picture, colours, paper)), picture, None
    square = picture if moves else framed(picture, request.focus, most_px)
    if painted:
        return (
            PaintedPicture(**shared, subject=subject_of(square, paper)),
            square,
            partial(subject_of, paper=paper),
        )
    as_subject = partial(_toned, paper, palette, subject_of(square, paper).lifting())
    light = paper if paper @ LUMA >= tones.DEEPEST_LIGHT else WHITE
    subject = as_subject(square)
    return (
        Photograph(**shared, subject=subject, anchors=palette or Palette(subject.deep_colour(), light)),
        square,
        as_subject,
    )


def _toned(paper: np.ndarray, palette: Palette | None, gamma: float, square: Image.Image) -> Subject:
    subject = subject_of(square, paper)
    return subject.in_tones_of(palette) if palette else subject.lifted(gamma)


def _notice_other_colours(logo: Logo, inks: Inks) -> None:
    colours = flat_colours(logo.picture)
    if colours is None or np.abs(colours[:, None] - 255 * inks.rgb).max(2).min(1).max() > 3:
        own = "" if colours is None else f" ({', '.join(hex_name(one / 255) for one in colours)})"
        NOTICES.info(f"The mark's colours{own} are not all among {OPTION.inks}, so it takes the nearest inks")


def _poster_maker(request: CodeRequest, shared: dict[str, Any], painted: bool) -> PosterMaker:
    assert request.into
    poster = Poster(request.into, request.box)
    mode = poster.image.mode
    file_format = FileFormat(
        request.format or ("tiff" if mode == "CMYK" else "png"), transparent=mode == "RGBA"
    )
    allowed = ("tiff", "jpeg") if mode == "CMYK" else ("png", "webp", *CMYK_FORMATS)
    if file_format.name not in allowed:
        raise InputError(
            f"an artwork in {mode} is written as {', '.join(allowed)}, and not as {file_format.name}"
        )
    if file_format.name in LOSSY_FORMATS:
        NOTICES.info(f"{file_format.name.upper()} changes every pixel a little: {allowed[0]} would keep them")
    art, palette = poster.under_box(), shared["palette"]
    shared |= {
        "size": PrintSize(
            dpi=poster.dpi if request.detail_mm else None, detail_mm=request.detail_mm, box_px=len(art)
        )
    }
    if request.inks or painted:
        design = Painting(**shared)
    else:
        light = (glowing(tones.rescaled(art, 32)).mean((0, 1)) / 255).astype(np.float32)
        subject = unframed_subject(Image.fromarray(art))
        subject = subject.in_tones_of(palette) if palette else subject
        design = Photograph(
            **shared,
            subject=subject,
            margin=BOX_MARGIN,
            anchors=palette or Palette(subject.deep_colour(), light),
        )
    return PosterMaker(design, file_format, bool(request.thorough), poster=poster)
