"""The built-in mix of texts: what signs, labels, receipts and screens say."""

import random
import re
import string
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate

import numpy as np

from dataset_utils.sources.languages import frequencies

MAX_LENGTH = 24
PRINTABLE = string.ascii_letters + string.digits + string.punctuation
# Subtitles, the source of the frequencies, swear far more than signs do.
OFFENSIVE = re.compile(
    r"fuck|shit|cunt|nigg|bitch|whore|slut|fagg|asshole|arsehole|cocksuck|dickhead|blowjob|dildo|bastard"
    r"|^(?:fag|dyke|kike|spic|chink|gook|coon|wop|dago|paki|wetback|negro|negress|darkie|darky|tranny|trannie"
    r"|jap|homo|raghead|towelhead|honky|squaw|retard|spastic|twat|wank|cock|dick|prick|pussy|pussie|tit|titty"
    r"|poof|wog|golliwog|yid|kaffir|sambo|coolie|redskin|honkie|pickaninny|pickaninnie|poofter|gyp|gypp"
    r"|nazi|tittie|ass|arse|piss|cum|jizz|porn|porno|rape|rapist|goddamn|goddam)(?:'s|e?s|e?d|ers?|ing)?$"
)
# Frequent on signs and rare in subtitles.
SIGN_WORDS = """
    sale exit open closed hotel cafe coffee restaurant bank street road avenue market center centre shop store
    food bar grill pizza parking stop entrance caution danger warning notice private public free new off offer
    special price discount buy save only now welcome please level floor lift toilet station bus taxi airport
    city park plaza mall square house inn club theatre cinema museum library school college university church
    hospital clinic pharmacy dental health beauty salon spa fashion collection shoes sports books music mobile
    digital service services office company ltd inc co group international national express motor auto gas
    kitchen bakery fresh tea menu north south east west way lane keep slow fire emergency push pull no up to
    the of and for at in your our all best world india china york london american state information www com
""".split()  # noqa: SIM905
# For the letters that the French, Spanish and Italian lists lack.
OTHER_ACCENTED = """
    straße größe bäckerei süß ärzte öffnen über München são não ações irmã põe żółć łódź książka wejście
    dzień źródło město příjezd čeština škola život růže ďábel šťastný týden plzeň smørrebrød åben æble
    kött på fő tűz győr çıkış şehir dağ ieșire piață română rīga ēdiens ķīmija ļoti kavinė įėjimas sūris đak
    þjóð fjörður cœur ľudia
""".split()  # noqa: SIM905
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
UNITS = "% % % kg g ml L km m cm mm mph km/h GB MB V W oz lb ft h min am pm k x th TH".split()  # noqa: SIM905
# Share of the words that have 1, 2, 3... letters: signs favour short words, a dictionary long ones.
LENGTH_SHARES = (1, 5, 13, 18, 16, 14, 11.5, 8, 5.5, 3.5, 2, 1.2, 0.7, 0.3, 0.2, 0.1)


@cache
def _english() -> tuple[str, ...]:
    counts = frequencies("en")
    words = [word for word in counts if word.isascii() and word.isalpha() and len(word) <= MAX_LENGTH]
    return tuple(
        word for word in sorted(words, key=counts.__getitem__, reverse=True) if not OFFENSIVE.search(word)
    )


def dictionary() -> list[str]:
    """Over 100,000 lower-case English words, the commonest first."""
    return list(_english())


@cache
def _weighted_words() -> tuple[list[str], list[float]]:
    """Words and cumulative weights. The root of the frequency keeps rare words in play."""
    words = [word for word in _english() if len(word) <= len(LENGTH_SHARES)]
    counts = frequencies("en")
    weights = np.array([counts[word] for word in words], float) ** 0.45
    lengths = np.array([len(word) - 1 for word in words])
    weights *= (np.array(LENGTH_SHARES) / np.bincount(lengths, weights))[lengths]
    return words, np.cumsum(weights).tolist()


@cache
def _accented_words() -> list[str]:
    return [
        word
        for language in ("fr", "es", "it")
        for word, count in frequencies(language).items()
        if count > 300 and not word.isascii() and word.isalpha() and len(word) < 13 and max(word) <= "ž"
    ]


def _word(pick: random.Random) -> str:
    if pick.random() < 0.07:
        return pick.choice(SIGN_WORDS)
    words, cumulative = _weighted_words()
    return pick.choices(words, cum_weights=cumulative)[0]


def _any_case(pick: random.Random, text: str) -> str:
    draw = pick.random()
    return text.upper() if draw < 0.48 else string.capwords(text) if draw < 0.76 else text


def _string(pick: random.Random, characters: Sequence[str], shortest: int, longest: int) -> str:
    return "".join(pick.choices(characters, k=pick.randint(shortest, longest)))


def _digits(pick: random.Random, shortest: int, longest: int) -> str:
    return _string(pick, string.digits, shortest, longest)


def _amount(pick: random.Random, digits: float = 3) -> int:
    return int(10 ** pick.uniform(0, digits))


def _plain_word(pick: random.Random) -> str:
    return _any_case(pick, _word(pick))


def _punctuated_word(pick: random.Random) -> str:
    form = pick.choice(
        ("{}.", "{}.", "{},", "{},", "{}!", "{}?", "{}:", "{};", "{}'s", "{}'s", "{}...", "{}-", "{}*", '"{}',
         '{}"', '"{}"', "'{}'", "({})", "({}", "{})", "[{}]", "#{}", "@{}")
    )  # fmt: skip
    return _any_case(pick, form.format(_word(pick)))


def _phrase(pick: random.Random) -> str:
    joint = pick.choice((" ", " ", " ", " ", "-", "-", "&", " & ", "/", "_", "+", ", "))
    return _any_case(pick, joint.join(_word(pick) for _ in range(pick.choice((2, 2, 2, 2, 3)))))


def _invented_name(pick: random.Random) -> str:
    """Pronounceable, but in no dictionary, as brands and places are."""
    first, second = _word(pick), _word(pick)
    if pick.random() < 0.15:
        return first[:5].capitalize() + second[:6].capitalize()
    return _any_case(pick, first[: pick.randint(2, 4)] + second[-pick.randint(1, 4) :])


def _accented_word(pick: random.Random) -> str:
    return _any_case(pick, pick.choice(OTHER_ACCENTED if pick.random() < 0.25 else _accented_words()))


def _number(pick: random.Random) -> str:
    match pick.randrange(10):
        case 0:
            return str(pick.randint(1900, 2040))
        case 1:
            return f"{_amount(pick, 7):,}"
        case 2:
            return f"{_amount(pick)}.{_digits(pick, 1, 3)}"
        case 3:
            return _digits(pick, 4, 13)
        case 4:
            return f"{_amount(pick)}{pick.choice(UNITS)}"
    return _digits(pick, 1, 4)


def _price(pick: random.Random) -> str:
    amount = f"{_amount(pick, 3.5):,}" + pick.choice(("", "", ".99", ".00", ".50", f".{_digits(pick, 2, 2)}"))
    return pick.choice(("${}", "${}", "${}", "${}", "€{}", "{}€", "£{}", "¥{}", "Rs.{}", "{}")).format(amount)


def _date_or_time(pick: random.Random) -> str:
    year, month, day = pick.randint(1950, 2040), pick.randint(1, 12), pick.randint(1, 28)
    mark = pick.choice("//-.")
    match pick.randrange(6):
        case 0:
            return f"{year}-{month:02}-{day:02}"
        case 1:
            return f"{day:02}{mark}{month:02}{mark}{year}"
        case 2:
            return f"{month}{mark}{day}{mark}{year % 100:02}"
        case 3:
            return _any_case(pick, f"{day} {MONTHS[month - 1]} {year}")
        case 4:
            return f"{month}:{pick.randrange(60):02}{pick.choice(('am', 'pm', 'AM', 'PM'))}"
    return f"{pick.randrange(24):02}:{pick.randrange(60):02}"


def _code(pick: random.Random) -> str:
    """Telephone numbers, number plates, model numbers: each 9 is a digit, each A a capital."""
    form = pick.choice(
        ("999-999-9999", "999-9999", "(999)", "+99 999 9999", "#99-99", "9/9", "A9", "9A", "A99", "AA99",
         "A-999", "AA99 AAA", "9AAA999", "AAA-9999", "99A9999", "No.99", "A.A.", "A&A", "A/A")
    )  # fmt: skip
    kinds = {"9": string.digits, "A": string.ascii_uppercase}
    return "".join(pick.choice(kinds.get(character, character)) for character in form)


def _address(pick: random.Random) -> str:
    form = pick.choice(("www.{}.{}", "www.{}.{}", "{}.{}", "info@{}.{}", "http://{}.{}"))
    address = form.format(_word(pick), pick.choice(("com", "com", "com", "org", "net", "co.uk", "in", "de")))
    return address.upper() if pick.random() < 0.25 else address


def _initials(pick: random.Random) -> str:
    return _string(pick, string.ascii_uppercase, 1, 5)


def _random_letters(pick: random.Random) -> str:
    alphabets = (string.ascii_lowercase, string.ascii_letters, string.ascii_uppercase + string.digits)
    return _string(pick, pick.choice(alphabets), 2, 10)


def _random_characters(pick: random.Random) -> str:
    return _string(pick, PRINTABLE, 2, 9)


_MIX: dict[Callable[[random.Random], str], float] = {
    _plain_word: 62,
    _invented_name: 6,
    _punctuated_word: 5.5,
    _number: 7,
    _phrase: 3,
    _initials: 3,
    _random_letters: 3,
    _random_characters: 3,
    _code: 2,
    _price: 1.5,
    _accented_word: 2,
    _date_or_time: 1.2,
    _address: 0.8,
}
_KINDS, _CUMULATIVE_SHARES = list(_MIX), list(accumulate(_MIX.values()))


def random_text(rng: np.random.Generator) -> str:
    """One text of 1 to 24 characters, which depends only on the state of `rng`."""
    pick = random.Random(int(rng.integers(2**63)))  # far quicker than NumPy for single draws
    while True:
        text = pick.choices(_KINDS, cum_weights=_CUMULATIVE_SHARES)[0](pick)
        if len(text) <= MAX_LENGTH and not OFFENSIVE.search(text.lower()):
            return text


def other_text(text: str, rng: np.random.Generator) -> str:
    """Letters and digits that `text` lacks, from near its own in Unicode and so of its script."""
    own = [character for character in text if character.isalnum()] or ["m"]
    steps = rng.choice([-3, -2, -1, 1, 2, 3], 12)
    pairs = ((one, chr(ord(one) + step)) for one, step in zip(rng.choice(own, 12), steps, strict=True))
    return "".join(
        near
        for one, near in pairs
        if unicodedata.category(near) == unicodedata.category(one) and near.casefold() not in text.casefold()
    )[:6]
