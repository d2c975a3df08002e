"""The command-line flags that only codes use. Nothing heavy is imported, so that --help is quick."""

import argparse
from pathlib import Path


def add_code_flags(group: argparse._ActionsContainer) -> None:
    """Each flag fills the field of the same name in `inference.codes.CodeRequest`."""
    add = group.add_argument
    add("--messages", nargs="+", default=(), metavar="TEXT", help="what the codes say, one code each")
    add(
        "--messages_file",
        type=Path,
        metavar="FILE",
        help="a message a line, or CSV with columns name, message",
    )
    add("--wifi_ssid", metavar="NAME", help="make a code that joins this Wi-Fi network")
    add("--wifi_password", metavar="TEXT", help="that network's password")
    add("--wifi_security", metavar="KIND", help="WPA, WEP, SAE or nopass (default: WPA with a password)")
    add("--wifi_hidden", action="store_true", help="that network hides its name")
    add(
        "--vcard",
        nargs="+",
        default=(),
        metavar="FIELD=TEXT",
        help="a contact card: name=, email=, phone=, ...",
    )
    add("--look", metavar="NAME", help="one of the model's looks (default: the seed picks one)")
    add("--logo", type=Path, metavar="FILE", help="a picture to set in the middle")
    add(
        "--error_correction",
        type=str.upper,
        choices=("L", "M", "Q", "H"),
        default="M",
        help="the lowest level to use; a logo raises it (default: M)",
    )
    add("--size_px", type=int, metavar="N", help="the picture's side in pixels (default: 16 a module)")
    add("--size_mm", type=float, metavar="MM", help="the printed side, with the quiet zone")
    add("--dpi", type=float, metavar="N", help="pixels an inch in print (default: 300)")
    add("--icc_profile", type=Path, metavar="FILE", help="convert to CMYK with this printer's profile")
    add("--thorough", action="store_true", help="check every simulated capture with every decoder")
