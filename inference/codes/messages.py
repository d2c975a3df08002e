"""What the codes say: typed messages, lists and spreadsheets, Wi-Fi logins and contact cards."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from plumbing.errors import OPTION, InputError, unknown
from plumbing.grids import Row
from plumbing.output_folder import safe_stem
from plumbing.tables import Subject, Table, read_table
from qr_codes.privacy import public_part

MAX_MESSAGES = 1_000_000
NAME_HEADINGS = ("name", "filename", "file", "names", "filenames", "files", "file name")
CAPTION_HEADINGS = ("caption", "captions")
MESSAGES = Subject(
    ("message", "url", "link", "text", "messages", "urls", "links"), (*NAME_HEADINGS, *CAPTION_HEADINGS)
)
TOTALS = ("total", "totals", "grand total", "sum")
WIFI_PASSWORDS = {
    "WPA": (r"(?s).{8,63}|[\da-fA-F]{64}", "8 to 63 characters, or 64 hex digits"),
    "WEP": (r"(?s).{5}|.{13}|.{16}|.{29}|[\da-fA-F]{10}|[\da-fA-F]{26}|[\da-fA-F]{32}|[\da-fA-F]{58}",
            "5 or 13 characters, or 10 or 26 hex digits"),
    "SAE": (r"(?s).{1,128}", "at most 128 characters"),
}  # fmt: skip
WIFI_SECURITIES = (*WIFI_PASSWORDS, "nopass")
MAX_SSID_BYTES = 32
VCARD_PROPERTIES = {
    "org": "ORG",
    "email": "EMAIL",
    "phone": "TEL",
    "cellphone": "TEL;TYPE=CELL",
    "url": "URL",
    "title": "TITLE",
    "memo": "NOTE",
}
VCARD_ADDRESS = ("street", "city", "region", "zipcode", "country")
VCARD_FIELDS = ("name", *VCARD_PROPERTIES, *VCARD_ADDRESS)
VCARD_REPEATABLE = ("email", "phone", "cellphone", "url")
NAME_SUFFIX = re.compile(r"(?:,? +(?:[JS]r\.?|II|III|IV|Ph\.?D\.?|M\.D\.|Esq\.?)|, *[A-Z][A-Z.]+)$")
NAME_PREFIX = re.compile(r"(?:(?:Dr|Prof|Mr|Mrs|Ms|Mx|Rev)\.? +)*")


@dataclass(frozen=True, slots=True)
class Message:
    text: str
    name: str = ""  # for its file, in place of the text
    caption: str = ""
    place: str = ""  # with `row`, where it was read. A long list shares one string.
    row: int = 0

    @property
    def stem(self) -> str:
        """The name of its file, which holds no secret."""
        return safe_stem(self.name or public_part(self.text) or "code")

    @property
    def origin(self) -> str:
        return f"{self.place} {self.row}" if self.place else ""


def read_messages(path: Path, column: str | None = None, encoding: str | None = None) -> list[Message]:
    """A message from each line of a list, or each row of a table. Spaces around them are dropped."""
    table = read_table(path, MESSAGES, column, encoding)
    name, caption = table.find(NAME_HEADINGS), table.find(CAPTION_HEADINGS)
    messages: list[Message] = []
    for row, text in table.values():
        if len(messages) == MAX_MESSAGES:
            raise InputError(f"{path} holds more than {MAX_MESSAGES:,} messages, the limit for one run")
        _require_link_shown(table, row, text)
        name_text = "" if name is None else unicodedata.normalize("NFC", table.grid.roughly(row, name))
        caption_text = "" if caption is None else unicodedata.normalize("NFC", table.grid.value(row, caption))
        messages.append(Message(text, name_text, caption_text, table.grid.place, row.number))
    if not messages:
        raise InputError(f"{path} holds no messages")
    if table.header and len(table.headings) > 1 and row.filled[0].casefold().rstrip(":") in TOTALS:
        raise InputError(
            f"{messages[-1].origin} looks like a row of totals: remove it, or give it another name"
        )
    return messages


def _require_link_shown(table: Table, row: Row, text: str) -> None:
    """Refuse a cell whose link is more than the scheme and the last slash that a spreadsheet adds."""
    target = table.grid.link(row, table.column) or text
    shown, linked = (
        re.sub(r"^(https?://|mailto:|tel:)|/$", "", unquote(one).lower()) for one in (text, target)
    )
    if shown != linked:
        raise InputError(
            f"{table.grid.place} {row.number} shows a text but links elsewhere: write the address in the cell"
        )


def wifi_message(
    ssid: str, password: str | None = None, security: str | None = None, hidden: bool = False
) -> Message:
    """A code that joins a network. Its file is named after the network, never the password."""
    if not ssid:
        raise InputError(f"a Wi-Fi code needs the network's name: give {OPTION.wifi_ssid}")
    if len(ssid.encode(errors="replace")) > MAX_SSID_BYTES:
        raise InputError(
            f"{OPTION.wifi_ssid} is longer than a network's name can be ({MAX_SSID_BYTES} bytes)"
        )
    if password == "" and security != "nopass":  # most likely a shell variable that was not set
        raise InputError(f"{OPTION.wifi_password} is empty: leave it out for an open network")
    security = security or ("WPA" if password else "nopass")
    if security not in WIFI_SECURITIES:
        raise unknown("Wi-Fi security", security, WIFI_SECURITIES)
    if bool(password) == (security == "nopass"):
        raise InputError(
            f"Wi-Fi security {security} {'takes no' if password else 'needs a'} {OPTION.wifi_password}"
        )
    if password and not re.fullmatch(WIFI_PASSWORDS[security][0], password):
        raise InputError(f"{OPTION.wifi_password} for {security} must have {WIFI_PASSWORDS[security][1]}")
    fields = {"T": security, "S": ssid, "P": password, "H": "true" if hidden else None}
    escaped = (key + ":" + re.sub(r'[\\;,:"]', r"\\\g<0>", value) for key, value in fields.items() if value)
    return Message(f"WIFI:{';'.join(escaped)};;", f"wifi_{ssid}")


def vcard_message(entries: Sequence[str], short: bool = False) -> Message:
    """An RFC 2426 card from entries like `name=Ada Lovelace`, or `name=Family;Given;Middle;Prefix;Suffix`."""
    fields: dict[str, list[str]] = {}
    for position, entry in enumerate(entries, 1):
        key, equals, value = entry.partition("=")
        if not equals or not re.fullmatch(r"[\w -]{1,20}", key):
            raise InputError(
                f"{OPTION.vcard} takes entries like 'name=Ada Lovelace', and entry {position} is not one"
            )
        if key not in VCARD_FIELDS:
            raise unknown("vCard field", key, VCARD_FIELDS)
        if key in fields and key not in VCARD_REPEATABLE:
            raise InputError(f"{OPTION.vcard} has {key} twice: it makes one card")
        if re.search(
            r"[\x00-\x1f\x7f]" if key in VCARD_REPEATABLE else r"[\x00-\x08\v\f\x0e-\x1f\x7f]", value
        ):
            raise InputError(f"{OPTION.vcard} {key} holds a control character")
        fields.setdefault(key, []).append(value.strip())
    parts, name = _name_parts(fields.get("name", [""])[0])
    if not name:
        raise InputError(f"{OPTION.vcard} needs a name, such as 'name=Ada Lovelace'")
    if short:
        return Message(_mecard(parts, fields), f"vcard_{name}")
    lines = ["BEGIN:VCARD", "VERSION:3.0", f"N:{_vcard_text(*parts)}", f"FN:{_vcard_text(name)}"]
    for key, label in VCARD_PROPERTIES.items():
        values = filter(None, fields.get(key, ()))  # addresses and numbers are not text, and take no escapes
        lines += [f"{label}:{value if key in VCARD_REPEATABLE else _vcard_text(value)}" for value in values]
    if any(address := [fields.get(key, [""])[0] for key in VCARD_ADDRESS]):
        lines.append(f"ADR:{_vcard_text('', '', *address)}")
    return Message("\r\n".join([*lines, "END:VCARD", ""]), f"vcard_{name}")


def _mecard(name_parts: list[str], fields: dict[str, list[str]]) -> str:
    """Write the card as a MECARD, which has no job title and only two parts of a name."""
    if any(fields.get("title", ())) or any(name_parts[2:]):
        raise InputError(
            f"{OPTION.mecard} holds no title, and only two parts of a name, as in 'name=Family;Given'"
        )
    address = " ".join(filter(None, (fields.get(key, [""])[0] for key in VCARD_ADDRESS)))
    entries = [("N", name_parts[:2]), ("ADR", [address])]
    entries += [
        (label.partition(";")[0], [one])
        for key, label in VCARD_PROPERTIES.items()
        for one in fields.get(key, ())
    ]
    escaped = (
        (label, ",".join(re.sub(r"[\\;,]", r"\\\g<0>", one) for one in values if one))
        for label, values in entries
    )
    return "MECARD:" + "".join(f"{label}:{value};" for label, value in escaped if value) + ";"


def _vcard_text(*components: str) -> str:
    escaped = (re.sub(r"[\\;,]", r"\\\g<0>", component) for component in components)
    return re.sub(r"\r\n?|\n", r"\\n", ";".join(escaped))


def _name_parts(name: str) -> tuple[list[str], str]:
    """Family, given, middle, prefix and suffix, as far as they are used, and the name as it is shown."""
    if ";" in name:
        parts = [part.strip() for part in name.split(";")]
        if len(parts) > 5:
            raise InputError(f"{OPTION.vcard} name has at most five parts: Family;Given;Middle;Prefix;Suffix")
        family, given, middle, prefix, suffix = parts + [""] * (5 - len(parts))
        return parts, " ".join(filter(None, (prefix, given, middle, family, suffix)))
    rest, suffixes = name, list[str]()
    while (found := NAME_SUFFIX.search(rest)) and " " in rest[: found.start()]:
        rest, suffixes = rest[: found.start()], [found[0].strip(", "), *suffixes]
    bare = NAME_PREFIX.sub("", rest, count=1)
    if "," in bare:
        family, _, given = bare.partition(",")
    else:
        given, _, family = bare.rpartition(" ")
    parts = [part.strip() for part in (family, given, "", rest.removesuffix(bare), " ".join(suffixes))]
    return parts if any(parts[2:]) else parts[:2], name
