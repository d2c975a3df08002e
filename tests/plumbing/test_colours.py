import pytest

from plumbing.colours import hex_name, parse_colours
from plumbing.errors import InputError


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (["navy and gold"], "000080 ffd700"),
        (["100", "200", "150"], "64c896"),
        (["rgb(0, 60, 0),ivory"], "003c00 fffff0"),
        (["#100 #200 #150"], "110000 220000 115500"),
        (["000", "333", "999"], "000000 333333 999999"),
        (["0A3D62; 10, 20, 30"], "0a3d62 0a141e"),
        ([" "], ""),
    ],
)
def test_colours_as_people_write_them(given, wanted):
    assert list(map(hex_name, parse_colours(given))) == wanted.split()


def test_an_unknown_colour_is_named():
    with pytest.raises(InputError, match="'nevy' is not a colour"):
        parse_colours(["gold nevy"])
