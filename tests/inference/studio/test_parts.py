import json
import shlex

import pytest

from inference.datasets.dataset import DatasetRequest
from inference.studio.code_form import as_meant
from inference.studio.datasets import command_line
from inference.studio.shelf import Shelf
from scangan.commands.infer import parser


def test_a_full_shelf_drops_the_oldest_file_that_no_page_shows(tmp_path):
    shelf = Shelf(tmp_path, most_bytes=350_000)
    shown = shelf.put("shown", bytes(100_000))
    shelf.remember("page", json.dumps({"result": shown}).encode())
    files = [shown, *(shelf.put("other", bytes(100_000)) for _ in range(4))]
    assert [bool(shelf.result(file["id"])) for file in files] == [True, False, False, True, True]
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" https://example.org/a b\r\n", "https://example.org/a b"),
        ("\u200bexample.org\u00a0\n", "example.org"),
        ("  two\n  lines\n", "  two\n  lines\n"),
    ],
)
def test_only_links_lose_the_spaces_around_them(typed, meant):
    assert as_meant(typed) == meant


def test_a_command_keeps_the_users_text_as_text():
    patterns = (r"-\d+", "$(date) 'it' `x`; y")
    words = shlex.split(command_line(DatasetRequest(pattern=patterns, seed=0, count=1, masks=True)))
    flags = parser().parse_args(words[words.index("infer") + 1 :])
    assert (tuple(flags.pattern), flags.seed, flags.count, flags.masks) == (patterns, 0, 1, True)
