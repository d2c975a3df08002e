import json
import shlex

import pytest

from inference.datasets.dataset import DatasetRequest
from scangan.commands import JOBS
from scangan.flags import parser_for
from scangan.studio.codes import as_meant
from scangan.studio.datasets import command_line
from scangan.studio.store import FileStore


def test_a_full_store_drops_the_oldest_file_that_no_page_shows(tmp_path):
    store = FileStore(tmp_path, most_bytes=350_000)
    shown = store.put("shown", bytes(100_000))
    store.remember("page", json.dumps({"result": shown}).encode())
    files = [shown, *(store.put("other", bytes(100_000)) for _ in range(4))]
    assert [bool(store.result(file["id"])) for file in files] == [True, False, False, True, True]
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
    words = shlex.split(command_line(vars(DatasetRequest(pattern=patterns, seed=0, count=1, masks=True))))
    flags = DatasetRequest(
        **vars(parser_for({"": JOBS["dataset"][0]}, "").parse_args(words[words.index("dataset") + 1 :]))
    )
    assert (tuple(flags.pattern), flags.seed, flags.count, flags.masks) == (patterns, 0, 1, True)
