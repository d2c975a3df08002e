"""The command-line flags that only codes use. Nothing heavy is imported, so that --help is quick."""

import argparse
from pathlib import Path
from typing import Any


class _AnotherCard(argparse.Action):
    """A repeated flag adds a card: an empty entry parts it from the one before."""

    def __call__(
        self, parser: object, namespace: argparse.Namespace, values: Any, flag: object = None
    ) -> None:
        before = getattr(namespace, self.dest)
        setattr(namespace, self.dest, [*before, "", *values] if before else values)


def add_code_flags(group: argparse._ActionsContainer) -> None:
    """Each flag fills the field of the same name in `inference.codes.CodeRequest`."""
    add = group.add_argument
    add("--messages", nargs="+", action="extend", metavar="TEXT", help="what the codes say, one code each")
    add(
        "--messages_file",
        type=Path,
        metavar="FILE",
        help="a message a line, or a table: name, message, caption",
    )
    add("--wifi_ssid", metavar="NAME", help="make a code that joins this Wi-Fi network")
    add("--wifi_password", metavar="TEXT", help="that network's password")
    add("--wifi_security", metavar="KIND", help="WPA, WEP, SAE or nopass (default: WPA with a password)")
    add("--wifi_hidden", action="store_true", help="that network hides its name")
    add(
        "--vcard",
        nargs="+",
        action=_AnotherCard,
        metavar="FIELD=TEXT",
        help="a contact card: name=, email=, ...",
    )
    add("--look", metavar="NAME", help="one of the model's looks (default: the seed picks one)")
    add("--focus", nargs=2, type=float, metavar=("X", "Y"), help="the --picture's subject, each from 0 to 1")
    add("--paper", metavar="COLOR", help="what the border ends in, or transparent (default: white)")
    add("--logo", type=Path, metavar="FILE", help="a picture to set in the middle")
    add(
        "--logo_size",
        type=float,
        metavar="SHARE",
        help="of the code's width (default: what there is room for)",
    )
    add("--caption", metavar="TEXT", help="a line under each code; --fonts names its font")
    add("--recipe", type=Path, metavar="FILE", help="make codes as an earlier one was made")
    add(
        "--error_correction",
        type=str.upper,
        choices=("L", "M", "Q", "H"),
        help="the lowest level to use (default: M, or L with --picture)",
    )
    add("--hold_level", action="store_true", help="never raise the correction level")
    add("--size_px", type=int, metavar="N", help="the code's width in pixels (default: 16 a module)")
    add("--size_mm", type=float, metavar="MM", help="the printed width, with the quiet zone")
    add("--dpi", type=float, metavar="N", help="pixels an inch in print (default: 300, less for banners)")
    add("--bleed_mm", type=float, metavar="MM", help="paper to add on each side, for trimming")
    add("--sheet", metavar="PAGE", help="also one PDF with crop marks: a4, a3, letter, tabloid or single")
    add("--icc_profile", type=Path, metavar="FILE", help="convert to CMYK with this printer's profile")
    add("--thorough", action="store_true", help="check every simulated capture with every decoder")
