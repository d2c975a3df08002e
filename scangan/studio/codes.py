"""The Codes tab's jobs. None keeps anything: each is told all that makes its codes."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import scangan
from plumbing.colours import hex_name, parse_colours
from plumbing.errors import NOTICES, OPTION, InputError, counted, seed_or_fresh
from plumbing.options import options_of
from plumbing.output_folder import safe_stem
from plumbing.records import validated
from plumbing.tables import LINK
from plumbing.workers import in_order, worker_count
from scangan.requests import CodeRequest, FileOptions
from scangan.studio.forms import Event, Events, Form, box_of, keywords_of, part_of, preview, saved, zipped
from scangan.studio.store import File, FileStore
from scangan.studio.uploads import admit

CANDIDATES, PICTURE_CANDIDATES = 8, 4
MOST_ROWS, MOST_BATCH_BYTES = 2000, 2**30
PREVIEW_PX, LOOK_PX = 2048, 200
AROUND_LINKS = " \t\r\n\u00a0\u200b\ufeff"
RECIPE_FILES = {"picture": "picture", "logo": "picture", "icc_profile": "profile", "fonts": "font"}


def read_colours(form: Form) -> Events:
    yield {"colours": [f"#{hex_name(colour)}" for colour in parse_colours([str(form.get("colors", ""))])]}


def as_meant(typed: str) -> str:
    """Strip the spaces and line breaks that pasting adds to a link. Other text stays as it is."""
    bare = typed.strip(AROUND_LINKS)
    return bare if LINK.match(bare) or len(bare.split()) == 1 else typed


def _scanning(batch: scangan.Codes) -> Iterator[scangan.Code]:
    """Make the first message's codes that scan. The first has the machine to itself, so it comes soonest."""
    firsts = range(0, len(batch), len(batch.messages))
    for places in (firsts[:1], firsts[1:]):
        yield from batch.only(places, skip_unscannable=True)


class CodesTab:
    def __init__(self, model: Path | None, store: FileStore) -> None:
        self._model, self._folder, self._store = scangan.CodeModel(model), model, store
        self._looks = {look: self._thumbnail(look) for look in self._model.looks}
        self.about: Event = {"looks": self._looks, "shows_pictures": self._model.shows_pictures}

    def _samples(self, **keywords: Any) -> Iterator[scangan.Code]:
        return _scanning(scangan.codes(["https://example.com"], seed=1, model=self._folder, **keywords))

    def _thumbnail(self, look: str) -> File | None:
        code = next(self._samples(look=look, num_inferences=3), None)
        return preview(code.image, LOOK_PX, self._store, lasting=True) if code else None

    def warm(self) -> Events:
        """Use each network once, since it is slow the first time."""
        choices: list[dict[str, Any]] = [{"size_mm": 50}]
        if sample := next(filter(None, self._looks.values()), None):
            picture = self._store.result(sample["id"])
            choices += [{"style_image": picture}, {"picture": picture}]
            choices += [{"picture": picture, "look": self._model.looks[0]}]
        for keywords in choices:
            with suppress(InputError):  # not every model takes pictures
                list(self._samples(**keywords))
            yield {}

    def _keywords(self, form: Form) -> dict[str, Any]:
        kind, text, card = form.get("kind", "text"), str(form.get("messages", "")), part_of(form, "vcard")
        if kind == "table" and not form.get("messages_file"):
            raise InputError(f"add a list or a table to {OPTION.messages_file}")
        if kind == "text" and not text.strip(AROUND_LINKS):
            raise InputError(f"{OPTION.messages} is empty: type what the code should say")
        if kind == "vcard" and not str(card.get("name", "")).strip():
            raise InputError(f"a contact card needs a {OPTION['vcard.name']}")
        form = box_of(form) | {"inks": str(form.get("inks", "")).replace(";", "\n")}
        keywords = keywords_of(CodeRequest, form, self._store) | {
            "messages": [as_meant(text)] if kind == "text" else [],
            "vcard": [f"{key}={value}" for key, value in card.items()],
            "model": self._folder,
            "num_inferences": 1,
        }
        if kept := part_of(form, "kept"):  # what tells one candidate from the others
            style = np.array(validated(list[float], kept.get("style") or [], "the kept style"), np.float32)
            keywords |= {"seed": kept.get("seed"), "style": style if style.size else None}
            keywords |= {"look": None, "style_image": None}
        return keywords

    def _batch(self, keywords: dict[str, Any]) -> scangan.Codes:
        batch = scangan.codes(**keywords)
        if len(batch.messages) > MOST_ROWS:
            raise InputError(
                f"the studio takes {MOST_ROWS:,} rows: for more, save a recipe and use the command"
            )
        return batch

    def candidates(self, form: Form) -> Events:
        """Make codes through the looks, or in one. A kept code comes first, and then others near to it."""
        keywords, has_first = self._keywords(form), "kept" in form or "style_image" in form
        wanted, made = PICTURE_CANDIDATES if {"picture", "into"} & form.keys() else CANDIDATES, 0
        keywords["num_inferences"] = 1 if has_first else wanted
        if keywords.get("format") in ("gif", "webp"):  # a loop is made only of the chosen one
            keywords |= {"frames": None, "format": "png"}
        try:
            batch = self._batch(keywords)
        except InputError:  # if only the download's settings are at fault, it says so beside those
            batch = self._batch(keywords := keywords | dict.fromkeys(options_of(FileOptions)))
        yield {"expected": wanted}
        for code in self._near(batch, keywords, wanted) if has_first else _scanning(batch):
            made += 1
            kept = {"seed": code.seed, "style": None if code.style is None else code.style.tolist()}
            shown = preview(code.image, PREVIEW_PX, self._store)
            yield {
                "candidate": {"kept": kept, "look": code.look, "preview": shown, "painting": _painting(code)}
            }
        if not made:
            raise InputError("no code would scan: try another look, other colours or a shorter message")
        if made < wanted:
            NOTICES.info("Left out %s that would not scan", counted(wanted - made, "code"))

    def _near(self, batch: scangan.Codes, keywords: dict[str, Any], wanted: int) -> Iterator[scangan.Code]:
        style = keywords.get("style")
        for first in _scanning(batch):
            style = first.style
            yield first

        def varied(seed: int) -> scangan.Codes:
            near = {} if style is None else {"style": self._model.varied(style, seed), "style_image": None}
            return self._batch(keywords | near | {"seed": seed})

        # A seed with a picture's style repeats all its codes. Asking again for a kept one brings new ones.
        second = batch.seed + 1 if keywords.get("style_image") else seed_or_fresh(None)
        batches, workers = map(varied, range(second, second + wanted - 1)), worker_count(None)
        for codes in in_order(
            ThreadPoolExecutor(workers), lambda one: list(_scanning(one)), batches, workers
        ):
            yield from codes

    def export(self, form: Form) -> Events:
        """Make the first message's file, with the very pixels that were checked."""
        batch, put = self._batch(self._keywords(form)), self._store.put
        [code] = batch.only([0])
        millimetres = 25.4 / code.dpi
        facts = {
            name: getattr(code, name) for name in ("message", "format", "size_px", "dpi", "version", "seed")
        }
        facts |= {
            "file": (file := put(code.name + code.suffix, code.content)),
            "preview": file
            if code.format in ("gif", "webp")
            else preview(code.image, PREVIEW_PX, self._store),
            "recipe": put(f"recipe_{code.seed}.json", saved(code.save_recipe)),
            "style": code.style is not None and put(f"style_{code.seed}.txt", saved(code.save_style)),
            "rows": len(batch.messages),
            "size_mm": code.size_px * millimetres,
            "whole_mm": code.image.width * millimetres,
            "level": code.error_correction,
            "scans": code.scans,
            "painting": _painting(code),
        }
        yield {"code": facts}

    def whole_batch(self, form: Form) -> Events:
        """Make every row, as a ZIP of the command's folder or else as its print sheet."""
        with self._store.scratch() as scratch:
            keywords: dict[str, Any] = self._keywords(form) | {"output_dir": scratch}
            batch, failure = self._batch(keywords), None
            if any(len(code.content) * len(batch) > MOST_BATCH_BYTES for code in batch.only([0], True)):
                raise InputError("the batch would pass 1 GB: save the recipe and use the command")
            try:
                (folder := batch.folder()).write()
            except InputError as error:  # the codes that scan are still handed over
                failure = error
            if folder.paths and folder.contact_sheet:
                stem = safe_stem(keywords.get("messages_file", Path("codes")).stem)
                if folder.print_sheet:
                    file = self._store.put(f"{stem}.pdf", folder.print_sheet)
                else:
                    file = zipped(Path(scratch), f"{stem}.zip", self._store)
                sheet = self._store.put("contact_sheet.jpg", folder.contact_sheet)
                yield {
                    "batch": {"file": file, "preview": sheet, "count": len(folder.paths), "rows": len(batch)}
                }
        if failure:
            raise failure

    def open_recipe(self, form: Form) -> Events:
        """Turn a recipe into what to put in the page's fields."""
        try:
            fields = scangan.open_recipe(self._store.upload(form.get("recipe")), self._folder)
        except InputError as error:
            if "model" in error.options:  # the page has no field for one
                raise InputError(
                    "the recipe was made with another model: start the studio with that one"
                ) from None
            raise
        seed, style = fields.pop("seed"), fields.pop("style")
        fields["format"] = fields["format"] or ("tiff" if fields["icc_profile"] else "png")
        for name, value in fields.items():
            if isinstance(value, Path):
                (copy := self._store.new_folder() / value.name).write_bytes(value.read_bytes())
                fields[name] = admit(RECIPE_FILES[name], copy, self._store)
            elif isinstance(value, tuple):
                fields[name] = ("; " if name == "inks" else " ").join(map(str, value))
        yield {"fields": fields, "kept": {"seed": seed, "style": None if style is None else style.tolist()}}


def _painting(code: scangan.Code) -> str:
    """Name a code's picture, whatever its size. A size that needs another try or version gives another."""
    return f"{code.version} {code.tries}"
