"""What may be said of a message where others can see it: in a file's name, or in an error."""

import re

MAX_CHARACTERS = 100
# Anything else in a path may be a token: a shared document's, a webhook's, a ticket's.
PLAIN_PIECE = re.compile(r"\d{1,5}|[^\W\d_]{1,15}\d{0,4}|")
WEB_SCHEMES = ("http", "https", "ftp", "ftps", "sftp", "ws", "wss")
ADDRESS_SCHEMES = ("mailto", "tel", "sms", "smsto", "geo")
ADDRESS = r"[\w-]+(?:\.[\w-]+)+(?::\d{1,5})?"
SECRET_WORD = r"\b(pass(word|wort|wd|code|phrase)?|pw|pwd|pin|psk|secret|token|key)\b"


def public_part(message: str) -> str:
    """A link's site and the plain start of its path, a network's name, or the first words of a text.

    Of a login, a key or any other structured message, only its kind is left. It may be empty.
    """
    text = message.strip().lstrip("\ufeff")
    if re.match(r"wifi:", text, re.IGNORECASE):
        fields = re.findall(r"(?:\\.|[^\\;])+", text[len("wifi:") :], re.DOTALL)
        names = (field[2:] for field in fields if field.startswith("S:"))
        name = re.sub(r"\\(.)", r"\1", re.split(r"(?<!\\):", next(names, ""))[0])
        return f"wifi {name}".strip()[:MAX_CHARACTERS]
    if card := re.match(r"BEGIN:(V[A-Z]+)", text, re.IGNORECASE):
        return card[1].lower()
    public = []
    for word in re.split(r"[\r\n]", text[: 100 * MAX_CHARACTERS])[0].split():
        public.append(part := _public_word(word))
        if part != word or re.search(SECRET_WORD, word, re.IGNORECASE):
            break
    return " ".join(public).strip()[:MAX_CHARACTERS]


def _public_word(word: str) -> str:
    if link := re.match(r"([a-z][a-z\d+.-]*):(//)?(?=.)", word, re.IGNORECASE):
        scheme, rest = link[1], word[link.end() :]
        if scheme.lower() in WEB_SCHEMES:
            return link[0] + _public_address(rest)
        if scheme.lower() in ADDRESS_SCHEMES:
            return link[0] + re.split(r"[?:;#]", rest)[0]
        if not re.match(ADDRESS + "(/|$)", word):
            return scheme if link[2] or "@" not in rest else ""  # else it is a user's name
    if re.match(ADDRESS + "[/?#]", word):
        return _public_address(word)
    start = re.split(r'[?#=:;{"](?=.)', word)[0]
    return "" if re.search(r"[A-Za-z\d+/_-]{24}", start) else start


def _public_address(address: str) -> str:
    if "@" in address:
        before, _, after = address.rpartition("@")
        if not re.match(ADDRESS + "[/?#]", before):
            # A password may hold any of / ? #, and a query may hold an @: then no part is sure.
            address = "" if re.search("[/?#]", before) else after
    site, *path = re.split(r"[?#;&=]|%3[fF]|%23", address)[0].split("/")
    for position, segment in enumerate(path):
        if not all(map(_is_plain, re.split(r"[-_.+@]|%20", segment))):
            return "/".join([site, *path[:position]])
    return "/".join([site, *path])


def _is_plain(piece: str) -> bool:
    mixed_case = piece[1:] != piece[1:].lower() and piece != piece.upper()
    return bool(PLAIN_PIECE.fullmatch(piece)) and not mixed_case
