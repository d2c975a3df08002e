"""What the codes say: typed messages, lists and spreadsheets, Wi-Fi logins and contact cards."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from segno import helpers

from config import InputError, unknown
from dataset_utils.files.plain import read_text

TABLE_SUFFIXES = (".csv", ".tsv")
DELIMITERS = ",;\t|"
MESSAGE_HEADINGS = ("message", "url", "link", "text")  # in order of preference
NAME_HEADINGS = ("name", "filename", "file")
WIFI_SECURITIES = ("WPA", "WEP", "SAE", "nopass")
VCARD_FIELDS = (
    *("name", "org", "title", "email", "phone", "cellphone", "url"),
    *("street", "city", "region", "zipcode", "country", "memo"),
)


@dataclass(frozen=True)
class Message:
    text: str
    name: str = ""  # for its file, in place of the text
    origin: str = ""  # where it was read, for errors


def read_messages(path: Path) -> list[Message]:
    """A message from each line, or from each row of a CSV or TSV file. Spaces around them are dropped."""
    try:
        text = read_text(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if path.suffix.lower() in TABLE_SUFFIXES:
        messages = _read_table(text, path)
    else:
        lines = enumerate(map(str.strip, text.split("\n")), 1)
        messages = [Message(line, origin=f"{path}, line {number}") for number, line in lines if line]
    if not messages:
        raise InputError(f"{path} holds no messages")
    return messages


def _read_table(text: str, path: Path) -> list[Message]:
    lines = io.StringIO(text).readlines()
    header_line, delimiter, headings = _find_header(lines, path)
    message_column = next(headings.index(heading) for heading in MESSAGE_HEADINGS if heading in headings)
    name_column = next((headings.index(heading) for heading in NAME_HEADINGS if heading in headings), None)
    rows = csv.reader(lines[header_line:], delimiter=delimiter, skipinitialspace=True, strict=True)
    messages = []
    origin = f"{path}, line {header_line + 1}"
    try:
        for row in rows:
            cells = [cell.strip() for cell in row] + [""] * len(headings)
            if any(cells[len(headings) :]):
                raise InputError(
                    f"{origin} has more cells than the header: quote text that holds {delimiter!r}"
                )
            if cells[message_column]:
                name = "" if name_column is None else cells[name_column]
                messages.append(Message(cells[message_column], name, origin))
            elif any(cells):
                raise InputError(f"{origin} has nothing under {headings[message_column]!r}")
            origin = f"{path}, line {header_line + rows.line_num + 1}"
    except csv.Error as error:
        raise InputError(f"{origin} is not valid CSV ({error}): check its quotes") from None
    return messages


def _find_header(lines: list[str], path: Path) -> tuple[int, str, list[str]]:
    """The header's line number, the delimiter that it uses, and its headings. Titles may stand above it."""
    for number, line in enumerate(lines[:50], 1):
        for delimiter in DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True))
            headings = [cell.strip().casefold() for cell in cells]
            if set(headings) & set(MESSAGE_HEADINGS):
                while not headings[-1]:  # a delimiter at the end of the line makes no column
                    headings.pop()
                return number, delimiter, headings
    raise InputError(
        f"{path} needs a header row with a column 'message' (and 'name' for file names); "
        "save a plain list of messages as .txt"
    )


def wifi_message(
    ssid: str, password: str | None = None, security: str | None = None, hidden: bool = False
) -> Message:
    """A code that joins a network. Its file is named after the network, never the password."""
    security = security or ("WPA" if password else "nopass")
    if not ssid:
        raise InputError("a Wi-Fi code needs the network's name: give --wifi_ssid")
    if security not in WIFI_SECURITIES:
        raise unknown("Wi-Fi security", security, WIFI_SECURITIES)
    if bool(password) == (security == "nopass"):
        raise InputError(f"Wi-Fi security {security} {'takes no' if password else 'needs a'} --wifi_password")
    return Message(helpers.make_wifi_data(ssid, password or None, security, hidden), f"wifi_{ssid}")


def vcard_message(entries: Sequence[str]) -> Message:
    """A contact card from entries like `name=Ada Lovelace`. Write `Family;Given` to part a name yourself."""
    fields: dict = {}
    for entry in entries:
        key, equals, value = entry.partition("=")
        if not equals:
            raise InputError(f"--vcard takes entries like name=Ada, not {entry!r}")
        if key not in VCARD_FIELDS:
            raise unknown("vCard field", key, VCARD_FIELDS)
        if key in fields:
            raise InputError(f"--vcard has {key} twice")
        fields[key] = value.strip()
    name = fields.pop("name", "")
    if not name:
        raise InputError("--vcard needs a name, such as 'name=Ada Lovelace'")
    if ";" in name:
        family, _, given = name.partition(";")
        name = f"{given} {family}".strip()
    else:
        given, _, family = name.rpartition(" ")
    return Message(helpers.make_vcard_data(f"{family};{given}", name, **fields), f"vcard_{name}")
