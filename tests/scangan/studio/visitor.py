"""What a user does on the page."""

import base64
import io
from contextlib import contextmanager, suppress

import numpy as np
from PIL import Image
from playwright.sync_api import Error, expect

from qr_codes import decoders

PATIENCE_MS = 90_000
PIXELS = """async picture => {
    await picture.decode();
    const canvas = document.createElement("canvas");
    [canvas.width, canvas.height] = [picture.naturalWidth, picture.naturalHeight];
    canvas.getContext("2d").drawImage(picture, 0, 0);
    return canvas.toDataURL().split(",")[1];
}"""
DROP = """(box, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    box.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB"))


def scanned(picture):
    return decoders.read_all(picture)["zxing"]


class Visitor:
    def __init__(self, page, address):
        self.page, self.faults, self.asked = page, [], []
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.faults.append(error.message))
        page.on("request", lambda request: self.asked.append(request.url))
        page.goto(address)
        expect(page.locator("main")).to_be_visible()

    def __getitem__(self, selector):
        return self.page.locator(selector)

    def field(self, label):
        roles = ("textbox", "spinbutton", "combobox", "radio", "checkbox", "slider")
        found, *others = (self.page.get_by_role(role, name=label, exact=True) for role in roles)
        for other in others:
            found = found.or_(other)
        return found

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def unfold(self, *summaries):
        for summary in summaries:
            self.page.get_by_text(summary, exact=True).click()

    def box(self, label):
        return self[f'file-drop[data-label="{label}"]:visible']

    def choose(self, label, path):
        self.box(label).locator("input").nth(int(path.is_dir())).set_input_files(path)
        expect(self.box(label)).not_to_contain_text("Reading…")

    def drop(self, label, name, content):
        self.box(label).evaluate(DROP, [name, list(content)])

    def drag(self, selector, box, width):
        """Drag a box in the pixels of a picture of that width, and return what the fields then hold."""
        self[selector].scroll_into_view_if_needed()
        place, mouse = self[selector].bounding_box(), self.page.mouse
        scale, (x, y, across, down) = place["width"] / width, box
        mouse.move(place["x"] + scale * x, place["y"] + scale * y)
        mouse.down()
        mouse.move(place["x"] + scale * (x + across), place["y"] + scale * (y + down), steps=4)
        mouse.up()
        return tuple(int(self.field(side).input_value()) for side in ("Left", "Top", "Width", "Height"))

    def tap(self, name):
        """Tap where the button is now. Playwright's own tap would scroll first."""
        place = self.page.get_by_role("button", name=name, exact=True).bounding_box()
        self.page.mouse.click(place["x"] + place["width"] / 2, place["y"] + place["height"] / 2)

    def make_codes(self, message=None):
        if message is not None:
            self.field("Link or text").fill(message)
        if (width := self["[name=size_mm]"]).is_visible() and width.input_value() == "50":
            width.fill("36")  # small, which is quick
        self.press("Make codes")
        self.wait_for_codes()

    def wait_for_codes(self):
        expect(self["#candidates"]).to_have_attribute("aria-busy", "false")
        expect(self["#download-code"]).to_be_enabled()

    def download(self, selector="#download-code"):
        expect(self[selector]).to_be_enabled()
        with self.page.expect_download() as download:
            self[selector].click()
        self.file_name = download.value.suggested_filename
        return download.value.path().read_bytes()

    def sees(self, selector="#code-preview"):
        return pixels(base64.b64decode(self[selector].evaluate(PIXELS)))

    def has_no_download(self, selector="#download-code"):
        """At this moment, without waiting."""
        return self[selector].get_attribute("href") is None

    def reload(self):
        self.page.reload()
        expect(self["main"]).to_be_visible()

    @contextmanager
    def delaying(self, job):
        """The next such job is answered only after the block. What it gives waits until that is asked."""
        held = []
        self.page.route(f"**/jobs/{job}", lambda route: route.continue_() if held else held.append(route))

        def wait():
            while not held:
                self.page.wait_for_timeout(20)

        yield wait
        with suppress(Error):  # the page has given it up
            held[0].continue_()
        self.page.unroute(f"**/jobs/{job}")
