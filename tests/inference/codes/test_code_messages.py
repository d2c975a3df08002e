import csv
import datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.codes.messages import read_messages, vcard_message, wifi_message
from plumbing.errors import InputError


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
        ("name,message\na,b\nTotal,1", "line 3 looks like a row of totals"),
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


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "Link,https://a.io/campaign\nname,message\nA,https://a.io/1\n", ["https://a.io/1"]),
        ("a.csv", "Author,Bob\nname,url\nA,https://a.io/1\n", ["https://a.io/1"]),
        ("a.txt", "name\tmessage\r\nA\thttps://a.io/1\r\n", ["https://a.io/1"]),
        ("a.txt", "name,message\nA,https://a.io/1\n", ["https://a.io/1"]),
        ("a.txt", 'URL\r\n"https://a.io/1,2"\r\n', ["https://a.io/1,2"]),
        ("a.txt", 'Hello, text\n"Hi"\n#N/A\n', ["Hello, text", '"Hi"', "#N/A"]),
        ("a.txt", "a\x1fb\x1dc\n", ["a\x1fb\x1dc"]),
        ("a.tsv", "message\nHello,\nHello, world\n", ["Hello,", "Hello, world"]),
        ("a.tsv", 'name\tmessage\nA\t"Hi" there\n', ['"Hi" there']),
        ("a.csv", 'message\nHello, world\n"a;b"\n', ["Hello, world", "a;b"]),
        ("a.csv", 'name,message\r\nCard,"one\r\ntwo"\r\n', ["one\r\ntwo"]),
        ("a.csv", "https://a.io/1\nhttps://a.io/2\n", ["https://a.io/1", "https://a.io/2"]),
        ("a.csv", "Website\nhttps://a.io/1\n", ["https://a.io/1"]),
        (
            "a.csv",
            "text,url\nScan me,https://a.io/1\ntext,url\nHi,https://a.io/2",
            ["https://a.io/1", "https://a.io/2"],
        ),
    ],
)
def test_the_right_column_and_its_own_text(tmp_path, name, content, texts):
    assert [text for _, text in read(tmp_path, name, content)] == texts


@pytest.mark.parametrize(
    ("name", "content", "column"),
    [
        ("a.csv", "Name,Type,Content\nWebsite,URL,https://a.io/1\nNote,Text,hello\n", "content"),
        ("a.csv", "Note,Text,hello\nWebsite,URL,https://a.io/1\n", "3"),
        ("a.csv", "name,text,QR link\nT1,Scan me,https://a.io/1\n", "QR link"),
        ("a.csv", "name;link;target\nT1;Click;https://a.io/1\n", "3"),
        ("a.csv", "url,url\nhttps://a.io/0,https://a.io/1\n", "2"),
        ("a.txt", "A\thttps://a.io/1\n", "2"),
        ("a.txt", "Tisch;Adresse\nA;https://a.io/1\n", "Adresse"),
    ],
)
def test_a_doubtful_column_is_asked_for(tmp_path, name, content, column):
    with pytest.raises(InputError, match="column"):
        read(tmp_path, name, content)
    assert "https://a.io/1" in [message.text for message in read_messages(tmp_path / name, column)]


@pytest.mark.parametrize(
    "value", ["4.00638E+12", "4,00638E+12", "#N/A", "#REF!", "#DIV/0!", "#WERT!", "########"]
)
def test_what_a_spreadsheet_destroyed_is_refused(tmp_path, value):
    with pytest.raises(InputError, match=r"line 3 holds .* destroyed"):
        read(tmp_path, "a.csv", f"name;message\nA;#1\nB;{value}\n")


def test_encodings_and_captions(tmp_path, caplog):
    path, content = tmp_path / "a.txt", "name\tmessage\tCaption\r\nCafé\t5 €\tScan me\r\n"
    path.write_bytes(content.encode("utf-16"))
    with caplog.at_level("INFO", "scangan"):
        (message,) = read_messages(path)
    assert (message.name, message.text, message.caption) == ("Café", "5 €", "Scan me")
    assert message.origin == f"{path}, line 2"
    path.write_bytes(content.encode("cp1252"))
    assert read_messages(path, encoding="cp1252") == [message]
    for encoding in (None, "rot13", "latin-99"):
        with pytest.raises(InputError, match="encoding"):
            read_messages(path, encoding=encoding)


@pytest.mark.parametrize("name", ["a.csv", "a.txt", "a.tsv"])
@pytest.mark.parametrize("secret", ["WIFI:T:WPA;S:Home;P:ab,hunter2;;", "https://a.io/?a=1,hunter2"])
def test_errors_show_no_secret(tmp_path, name, secret):
    with pytest.raises(InputError) as refusal:
        read(tmp_path, name, f"Home\t{secret}\n")
    assert "hunter2" not in str(refusal.value)


def test_a_list_beyond_the_limit_is_refused_while_it_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr("inference.codes.messages.MAX_MESSAGES", 2)
    with pytest.raises(InputError, match="more than 2 messages"):
        read(tmp_path, "a.txt", "a\nb\nc\n")


def workbook(path, value, number_format="General", link=None, sheets=("Codes",)):
    book = openpyxl.Workbook()
    book.active["A1"] = "Some notes"
    for name in sheets:
        sheet = book.create_sheet(name)
        sheet["B2"], sheet["C2"], sheet["B3"], sheet["C3"] = "Name", "Message", 1, value
        sheet["C3"].number_format, sheet["C3"].hyperlink = number_format, link
    book.save(path / "a.xlsx")
    return path / "a.xlsx"


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        ("007", "@", "007"),
        (7, "000", "007"),
        (4006381333931, "General", "4006381333931"),
        (datetime.date(2027, 5, 12), "yyyy-mm-dd", "2027-05-12"),
    ],
)
def test_a_workbook_gives_what_it_shows(tmp_path, value, number_format, text):
    (message,) = read_messages(workbook(tmp_path, value, number_format))
    assert (message.name, message.text, message.row) == ("1", text, 3)


@pytest.mark.parametrize(
    "cell",
    [(0.5, "0%"), (4.0918273645509e16,), ("#N/A",), ("=A1",), ("Menu", "General", "https://a.io/menu")],
)
def test_a_workbook_cell_that_is_not_what_it_shows_is_refused(tmp_path, cell):
    with pytest.raises(InputError, match="sheet 'Codes', row 3"):
        read_messages(workbook(tmp_path, *cell))


def test_one_of_several_sheets_is_asked_for(tmp_path):
    path = workbook(tmp_path, "x", sheets=("May", "June"))
    with pytest.raises(InputError, match="column 'May!message'"):
        read_messages(path)
    assert "'June'" in read_messages(path, "June!message")[0].origin


def test_wifi_is_escaped_and_closed():
    message = wifi_message("Cafe;Bar", 'p:1,2\\"34', hidden=True)
    assert message.text == r"WIFI:T:WPA;S:Cafe\;Bar;P:p\:1\,2\\\"34;H:true;;"
    assert message.name == "wifi_Cafe;Bar"
    assert wifi_message("Open").text == "WIFI:T:nopass;S:Open;;"


@pytest.mark.parametrize(
    ("password", "security"), [(None, "WPA"), ("", None), ("hunter2", None), ("hunter2", "WEP")]
)
def test_a_password_that_no_network_takes_is_refused(password, security):
    with pytest.raises(InputError, match="wifi_password") as refusal:
        wifi_message("Cafe", password, security)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("Ada Lovelace", ["N:Lovelace;Ada", "FN:Ada Lovelace"]),
        ("Lovelace;Ada", ["N:Lovelace;Ada", "FN:Ada Lovelace"]),
        ("Lovelace, Ada", ["N:Lovelace;Ada", r"FN:Lovelace\, Ada"]),
        ("Dr. Martin King, Jr.", ["N:King;Martin;;Dr.;Jr.", r"FN:Dr. Martin King\, Jr."]),
        ("King;Martin;Luther;;Jr.", ["N:King;Martin;Luther;;Jr.", "FN:Martin Luther King Jr."]),
    ],
)
def test_vcard_names(name, lines):
    assert vcard_message([f"name={name}"]).text.split("\r\n")[2:4] == lines


def test_vcard_values_are_escaped_by_their_type():
    entries = [
        "name=Ada",
        "org=A, B; C",
        "url=https://a.io/?x=1,2;3",
        "memo=a\\n\r\nb",
        "city=X,Y",
        "phone=1",
        "phone=2",
    ]
    assert vcard_message(entries).text.split("\r\n")[4:] == [
        *(r"ORG:A\, B\; C", "TEL:1", "TEL:2", "URL:https://a.io/?x=1,2;3"),
        *(r"NOTE:a\\n\nb", r"ADR:;;;X\,Y;;;", "END:VCARD", ""),
    ]
    with pytest.raises(InputError, match="did you mean 'email'"):
        vcard_message(["name=Ada", "emial=a@b.c"])
    with pytest.raises(InputError, match="control character"):
        vcard_message(["name=Ada", "email=a@b.c\nTEL:1"])
