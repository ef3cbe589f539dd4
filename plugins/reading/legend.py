"""Lines that say what a map's symbols mean, such as `0 = wall, 1 = open`."""

import re

WORDS = {
    "wall": "wall|obstacle|block|barrier|impassable",
    "floor": "floor|free|open|path|empty|space|walkable|passable|passage|corridor|frozen|ice|safe",
    "start": "start|entrance|entry",
    "goal": "goal|exit|finish|end(?!\\w)|target",
    "trap": "trap",
    "cliff": "cliff",
    "hole": "hole",
}
ROLE = rf"(?:an? |the )?(?P<word>(?:{'|'.join(WORDS.values())})[a-z]*)"
SYMBOL = r"""["']?(?P<symbol>[^\s,;]|zeros|ones)["']?"""
BEGINS, ENDS = r"(?<![^\s,;(])", r"(?= *(?:[,;)]|$))"
FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"{BEGINS}{SYMBOL} *(?:[=:]| -| is| are| means) *{ROLE}[a-z ]*{ENDS}",
        rf"(?:^|(?<=[,;])) *{SYMBOL} +{ROLE}{ENDS}",
        rf"{BEGINS}{ROLE} *[=:] *{SYMBOL}(?= *(?:[,;] *[a-z]|$))",
        rf"{BEGINS}{SYMBOL} *[=:] *(?P<word>[a-z]{{3,}})[a-z ]*{ENDS}",
    )
]
DIGITS = {"zeros": "0", "ones": "1"}


def role_of(word: str) -> str | None:
    """The role that this whole word plainly names. Ice names none, since it may be slippery."""
    word = word.lower()
    if len(word) < 3 or word in ("ice", "frozen"):
        return None
    roles = (role for role, words in WORDS.items() if re.fullmatch(f"(?:{words})(?:ed)?", word))
    return next(roles, None)


def take_legend(text: str) -> tuple[dict[str, str], str]:
    """The roles by symbol, and the rest of the line. A word that is no role stays as it is."""
    legend = {}
    for form in FORMS:
        for entry in form.finditer(text):
            word = entry["word"].lower()
            roles = (role for role, words in WORDS.items() if re.match(words, word))
            legend[DIGITS.get(entry["symbol"].lower(), entry["symbol"])] = next(roles, word)
        text = form.sub(",", text)
    return legend, text
