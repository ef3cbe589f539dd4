"""What people write beside a map: comments, prose, and legends such as `0 = wall, 1 = open`."""

import re
from collections.abc import Set

WORD = re.compile(r"[^\W\d_]{3,}")
SHORT_TITLE = re.compile(r"([^\W\d_]\w*|[^\W\d_]{2}[\w ]*|[^\W\d_] \d+)[:.]?")
MISSING = re.compile(r"\b(nan|none|null)\b", re.IGNORECASE)  # as programs write an empty cell
ASSIGNMENT = re.compile(r"""\s*["']?[^\W\d]\w*["']?\s*[:=]\s*[^\s=:]""")
REMARK = re.compile(r"(?<=\S)\s++(?://|(?:#\s|<-+|←|\()(?=[^#]*[a-z]{2})[^#]*$)")

NAMES = {
    "wall": "wall|obstacle|block|barrier|impassable",
    "floor": "floor|free|open|path|empty|space|walkable|passable|passage|corridor|frozen|ice|safe",
    "start": "start|entrance|entry",
    "goal": "goal|exit|finish|end(?!\\w)|target",
    "trap": "trap|hole",
    "cliff": "cliff",
}
ROLE = rf"(?:an? |the )?(?P<word>(?:{'|'.join(NAMES.values())})[a-z]*)"
SYMBOL = r"""["']?(?P<symbol>[^\s,;]|zeros|ones)["']?"""
MEANS = r"(?:[=:]| -| is| are| means| represents?| denotes?)"
BEGINS, ENDS = r"(?<![^\s,;(])", r"(?= *(?:[,;)]|$))"
FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{BEGINS}{SYMBOL} *{MEANS} *{ROLE}[a-z ]*{ENDS}",
        rf"(?:^|(?<=[,;])) *{SYMBOL} +{ROLE}{ENDS}",
        rf"{BEGINS}{ROLE} *[=:] *{SYMBOL}(?= *(?:[,;] *[a-z]|$))",
        rf"{BEGINS}{SYMBOL} *[=:] *(?P<word>[a-z]{{3,}})[a-z ]*{ENDS}",
    )
]
DIGITS = {"zeros": "0", "ones": "1"}


def is_comment(text: str, tiles: Set[str] = frozenset()) -> bool:
    """Whether the line starts as a comment does, and goes on in words.

    `#` and `%` are walls too, so the letters in `tiles` make no word by themselves.
    """
    text = text.lstrip(' \t"')
    if not text.startswith(("#", "%")):
        return text.startswith("//")
    may_have_words = re.match(r"[#%]++\s", text) and text != text.upper()
    if may_have_words and re.search(r"\b(?![ox]+\b)[a-z]{2}", MISSING.sub("", text)):
        return True
    odd_letter = may_have_words and any(symbol.isalpha() for symbol in set(text) - tiles)
    return bool(odd_letter and text.rstrip()[-1] != text[0]) or is_prose(text, tiles)


def is_prose(text: str, tiles: Set[str] = frozenset()) -> bool:
    """Whether the line is largely words, or gives a name a value."""
    if ASSIGNMENT.match(text):
        return True
    foreign = sum(symbol.isalpha() for symbol in set(text) - tiles)
    if foreign < (1 if " " in text.strip() else 2):  # One odd letter in a row is a slip.
        return False
    words = [word for word in WORD.findall(MISSING.sub("", text)) if len(set(word.lower())) > 2]
    if all(set(word) <= tiles for word in words):
        return False
    return 3 * len("".join(words)) > len("".join(text.split()).strip("#=-*%/,;"))


def without_comment(text: str) -> str:
    """The line up to a `#` or `//` that follows a space. It is for lines that are no map's rows."""
    return re.split(r"\s(?:#|//)", text, maxsplit=1)[0] if "#" in text or "//" in text else text


def without_remark(text: str) -> str:
    """A map's row without the words beside it. A `#` with no words after it may be a wall."""
    if text.isascii() and "//" not in text and text == text.upper():
        return text  # Most rows of a large map are settled here.
    remark = REMARK.search(text)
    return text[: remark.start()] if remark and not MISSING.search(remark[0]) else text


def role_of(word: str) -> str | None:
    """The role that this whole word plainly names. Ice names none, since it may be slippery."""
    word = word.lower()
    if len(word) < 3 or word in ("ice", "frozen"):
        return None
    roles = (role for role, words in NAMES.items() if re.fullmatch(f"(?:{words})(?:ed)?", word))
    return next(roles, None)


def take_legend(text: str) -> tuple[dict[str, str], str]:
    """The roles by symbol, and the rest of the line. A word that is no role stays as it is."""
    legend = {}
    for form in FORMS:
        for entry in form.finditer(text):
            word = entry["word"].lower()
            roles = (role for role, words in NAMES.items() if re.match(words, word))
            legend[DIGITS.get(entry["symbol"].lower(), entry["symbol"])] = next(roles, word)
        text = form.sub(",", text)
    return legend, text
