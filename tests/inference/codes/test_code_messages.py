import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from config import InputError
from inference.codes.messages import read_messages, vcard_message, wifi_message


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    return [(message.name, message.text) for message in read_messages(tmp_path / name)]


@pytest.mark.parametrize(
    "content",
    [
        'name,message\nZoë,007\nB,"a,b;c"\n',
        '\ufeffName;Message\r\nZoë;007\r\n\r\n;\r\nB;"a,b;c"',
        "Spring campaign\n\nURL\tNotes\t NAME \n007\tx\tZoë\na,b;c\t\tB\n",
        'sep=,\n"name", "message",\nZoë, "007",\nB, "a,b;c",\n',
    ],
)
def test_spreadsheets_as_people_save_them(tmp_path, content):
    assert read(tmp_path, "list.CSV", content) == [("Zoë", "007"), ("B", "a,b;c")]


def test_a_text_file_is_a_message_a_line(tmp_path):
    assert read(tmp_path, "list.txt", '\ufeffa,"b" \r\n\r\n007') == [("", 'a,"b"'), ("", "007")]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('a0 ,;"\t\né=').map(lambda text: f"<{text}>"), min_size=1), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_saves_comes_back(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.mktemp("table") / "list.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("name", "message"), *((t, t) for t in texts)])
    assert [(message.name, message.text) for message in read_messages(path)] == [(t, t) for t in texts]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("a,b\n", "needs a header row"),
        ("name,message\n", "holds no messages"),
        ("name,message\na,b\nc,\n", "line 3 has nothing under 'message'"),
        ("name,message\na,b,c\n", "line 2 has more cells"),
        ("name,message,\na,b,c\n", "line 2 has more cells"),
        ('name,message\na,"b\nc,d\n', "line 2 is not valid CSV"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_line(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "list.csv", content)


def test_wifi_is_escaped_and_the_password_stays_out_of_the_name():
    message = wifi_message("Cafe;Bar", "p:1")
    assert (message.text, message.name) == ("WIFI:T:WPA;S:Cafe\\;Bar;P:p\\:1;;", "wifi_Cafe;Bar")
    assert wifi_message("Open").text == "WIFI:T:nopass;S:Open;;"
    with pytest.raises(InputError, match="needs a --wifi_password"):
        wifi_message("Cafe", security="WPA")


@pytest.mark.parametrize("name", ["Ada Lovelace", "Lovelace;Ada"])
def test_vcard(name):
    lines = vcard_message([f"name={name}", "url=https://a.io/?x=1"]).text.split("\r\n")
    assert {"N:Lovelace;Ada", "FN:Ada Lovelace", "URL:https://a.io/?x=1"} <= set(lines)
    with pytest.raises(InputError, match="did you mean 'email'"):
        vcard_message([f"name={name}", "emial=a@b.c"])
