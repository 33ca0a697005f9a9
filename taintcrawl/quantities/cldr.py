"""Writes calendar_names.json from the Unicode CLDR: run `python -m taintcrawl.quantities.cldr`.

Loading these locales through Babel would cost every worker more than a whole check, so it is done beforehand.
"""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from taintcrawl.quantities.words import fold

# In these, a month's name is read, in full or abbreviated.
LOCALES = "en en_GB de de_AT fr es es_UY it pt nl da nb nn sv fi pl cs ro hu et ca ru"
# In these it is read only in full, as their abbreviations are everyday words in the others.
FULL_NAME_LOCALES = "bg cy el ga id is lt lv mk ms mt sk sl sq sr sr_Latn tr uk"
EVERYDAY_WORDS = ("led", "mac", "medi", "pro", "uno", "zar")
WEEKDAY_LOCALES = "en de fr es it nl da nb sv"


def calendar_names() -> dict[str, Any]:
    from babel import Locale

    numbers: dict[str, set[int]] = defaultdict(set)
    for code in f"{LOCALES} {FULL_NAME_LOCALES}".split():
        widths = ("wide", "abbreviated") if code in LOCALES.split() else ("wide",)
        for context in ("format", "stand-alone"):
            for width in widths:
                for number, name in Locale.parse(code).months[context][width].items():
                    # Catalan writes "de gener" and "d’abril".
                    word = fold(name).replace("’", " ").split()[-1].strip(".")
                    if word.isalpha() and len(word) > 2 and word not in EVERYDAY_WORDS:
                        numbers[word].add(number)
    days = [Locale.parse(code).days["format"]["wide"] for code in WEEKDAY_LOCALES.split()]
    days.append(Locale.parse("en").days["format"]["abbreviated"])
    english = Locale.parse("en")
    quarter_words: set[str] = set()
    ordinals: dict[str, int] = {}
    for code in f"{LOCALES} {FULL_NAME_LOCALES}".split():
        for context in ("format", "stand-alone"):
            names = Locale.parse(code).quarters[context]["wide"]
            parts = {number: set(re.findall(r"[^\W\d]{4,}", fold(name))) for number, name in names.items()}
            shared = set.intersection(*parts.values())
            quarter_words |= shared
            ordinals |= {word: number for number, own in parts.items() for word in own - shared if shared}
    return {
        "english": [
            name
            for names in (english.months, english.days)
            for width in ("wide", "abbreviated")
            for name in names["format"][width].values()
        ],
        "months": {word: min(found) for word, found in sorted(numbers.items()) if len(found) == 1},
        "quarter_words": sorted(quarter_words),
        "ordinals": dict(sorted(ordinals.items())),
        "chinese_months": dict(Locale.parse("zh").months["format"]["wide"]),
        "weekdays": sorted({fold(name) for names in days for name in names.values()}),
    }


if __name__ == "__main__":
    text = json.dumps(calendar_names(), ensure_ascii=False, indent=0)
    Path(__file__).with_name("calendar_names.json").write_text(text + "\n", encoding="utf-8")
