"""The flags of chosen words, and those that datasets share with them."""

import argparse
from pathlib import Path

from scangan.console import positive


def add_word_flags(words: argparse._ActionsContainer) -> None:
    words.add_argument("--words_to_generate", nargs="+", action="extend", metavar="TEXT")
    words.add_argument("--sentence", action="store_true", help="draw the words as one line")
    words.add_argument(
        "--fonts", type=Path, metavar="PATH", help="take the ink from font files, in any script"
    )
    words.add_argument(
        "--faces",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="only these faces of --fonts, such as Bold",
    )
    words.add_argument("--language", metavar="TAG", help="whose letterforms --fonts draw, such as ja")
    words.add_argument(
        "--like", type=Path, metavar="FOLDER", help="write a dataset's texts into your own crops"
    )
    words.add_argument(
        "--scene", metavar="NAME", help="a dataset's: street (default), document, plate or plain"
    )
    words.add_argument(
        "--set",
        nargs="+",
        action="extend",
        metavar="KEY=VALUE",
        help="change the scene, such as curve=0 blur=0.5",
    )
    words.add_argument(
        "--height", type=positive(int), metavar="N", help="of a dataset's pictures (default: mixed)"
    )
    words.add_argument(
        "--num_test_set_run", type=positive(int), metavar="N", help="for test_set (default: 50)"
    )
