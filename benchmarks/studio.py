"""Seconds from a click in the studio to the picture on screen: `python -m benchmarks.studio --picture FILE`.

It starts a studio of its own, and needs Playwright and Chromium.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import Page, expect, sync_playwright

PATIENCE_MS = 120_000
# Timed inside the page: from the action to the frame after that many new pictures have loaded.
TIMED = """async ([control, value, goals]) => {
    const old = new Set([...document.images].map(one => one.src)), start = performance.now();
    const isNew = one => one.checkVisibility() && one.complete && one.naturalWidth && !old.has(one.src);
    const frame = () => new Promise(requestAnimationFrame);
    const target = document.querySelector(control);
    if (value === null) target.click();
    else Object.assign(target, {value}).dispatchEvent(new Event("input", {bubbles: true}));
    return Promise.all(goals.map(async ([selector, count]) => {
        while ([...document.querySelectorAll(selector)].filter(isNew).length < count) {
            const fault = [...document.querySelectorAll("[role=alert]")].find(one => one.checkVisibility());
            if (fault) throw new Error(fault.textContent);
            await frame();
        }
        await frame();
        return (performance.now() - start) / 1000;
    }));
}"""
CODES = {
    "first candidate": ("#candidates img", 1),
    "its download": ("#code-preview", 1),
    "all candidates": ("#candidates[aria-busy=false] img", 1),
}


@contextmanager
def running_studio(flags: list[str]) -> Iterator[str]:
    command = [sys.executable, "-m", "scangan", "studio", "--no_browser", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield next(word for line in server.stdout or () for word in line.split() if "://" in word)
        finally:
            server.terminate()


def report(
    page: Page,
    repeats: int,
    job: str,
    control: str,
    goals: dict[str, tuple[str, int]],
    value: Callable[[int], str | None] = lambda turn: None,
) -> None:
    """The first turn warms up, and is not counted."""
    turns = [
        page.evaluate(TIMED, [control, value(turn), list(goals.values())]) for turn in range(repeats + 1)
    ]
    for goal, times in zip(goals, zip(*turns[1:], strict=True), strict=True):
        print(
            f"{job}, {goal}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s", flush=True
        )


def upload(page: Page, box: str, path: Path) -> None:
    page.locator(f"{box} input").set_input_files(path)
    expect(page.locator(f"{box} b")).to_have_text(path.name, timeout=PATIENCE_MS)


def measure(page: Page, picture: Path, sign: Path, repeats: int) -> None:
    page.click("#words-tab")
    report(
        page, repeats, "Two words", "#draw-panel .go button", {"eight styles": ("#draw-panel .wall img", 16)}
    )
    page.get_by_label("Replace a word").check()
    upload(page, "#edit-panel [name=picture]", sign)
    page.get_by_label("New text", exact=True).fill("Florist")
    report(
        page, repeats, "An edit", "#edit-panel .go button", {"the photograph": ("#edit-panel .whole img", 1)}
    )

    page.click("#datasets-tab")
    sheet = {"36 pictures": ("#dataset-panel .outcome img", 36)}
    report(page, repeats, "A dataset's slider", "#knob-tilt", sheet, lambda turn: str(turn % 40))

    page.click("#codes-tab")
    report(page, repeats, "Codes", "#design .go button", CODES)
    upload(page, "#design [name=picture]", picture)
    report(page, repeats, "A picture", "#design .go button", CODES)
    if (look := page.locator("[value^='look:']").first).is_enabled():
        look.check()
        report(page, repeats, "A picture in a look", "#design .go button", CODES)


def measure_designs(page: Page, picture: Path, repeats: int) -> None:
    """Time inks, a loop and a poster, in a page that holds no picture."""
    page.get_by_text("Flat inks", exact=True).click()
    inks = page.get_by_role("textbox", name="Inks", exact=True)
    inks.fill("0a3d62; f6b93b")
    page.select_option("#code-panel [name=format]", "svg")
    report(page, repeats, "Inks, as SVG", "#design .go button", CODES)
    inks.fill("")
    page.select_option("#code-panel [name=format]", "webp")
    page.fill("[name=frames]", "12")
    report(page, repeats, "A loop of 12 frames", "#design .go button", CODES)
    page.select_option("#code-panel [name=format]", "png")
    page.get_by_text("Grow it in a poster", exact=True).click()
    upload(page, "#design [name=into]", picture)
    report(page, repeats, "A poster", "#design .go button", CODES)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the studio.")
    flags.add_argument("--picture", type=Path, required=True, help="a photograph for codes to show")
    flags.add_argument("--repeats", type=int, default=7)
    options, for_studio = flags.parse_known_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        running_studio(for_studio) as address,
        sync_playwright() as tool,
    ):
        sign = Image.new("RGB", (320, 96), "ivory")
        ImageDraw.Draw(sign).text((160, 48), "Bakery", "navy", ImageFont.load_default(64), anchor="mm")
        sign.save(path := Path(folder, "sign.png"))
        browser = tool.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        for timed in (partial(measure, sign=path), measure_designs):
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(PATIENCE_MS)
            page.goto(address)
            timed(page, options.picture, repeats=options.repeats)
            page.close()


if __name__ == "__main__":
    main()
