"""A number as a view asks for it, and the view that spells a number as an author did."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from typing import NamedTuple

from taintcrawl.directives.views import MOST_DIGITS, PLAIN, SCALES, View
from taintcrawl.quantities.numbers import read_number

EXACT = Context(prec=120, rounding=ROUND_HALF_UP)
_DIGITS_OF_A_QUOTIENT = 6
# One for each way of writing a number: 1,234.5, 1.234,5, 1 234,5 (with either space), 1’234.5 and 1,23,456.7.
LOCALES = ("en", "de", "nb", "fr", "de-CH", "en-IN")


class Amount(NamedTuple):
    """A number as its source counts it."""

    number: Decimal
    power: int = 0  # of ten: 6 under the heading "EUR million", and -2 for a percentage
    mark: str = "."  # the decimal mark that it was published with
    group: str = ""  # and what stood between its thousands
    is_computed: bool = False  # so every digit is known, however few it has


def viewed(amount: Amount, view: View) -> Decimal:
    """Scaled and rounded. Without `scale` it is counted as in its source."""
    number = amount.number
    if view.scale:
        shift = amount.power - SCALES[view.scale]
        number = number.scaleb(shift, EXACT)
        if shift < 0 and not view.digits:
            number = number.normalize(EXACT)
    if view.decimals is not None:
        number = number.quantize(Decimal(1).scaleb(-view.decimals), context=EXACT)
    elif view.digits:
        if amount.is_computed and number:
            number = EXACT.add(number, Decimal(0).scaleb(number.adjusted() - view.digits))
        number = _with_digits(number, view.digits)
    elif amount.is_computed and len(number.normalize(EXACT).as_tuple().digits) > 2 * _DIGITS_OF_A_QUOTIENT:
        number = _with_digits(number, max(_DIGITS_OF_A_QUOTIENT, number.adjusted() + 1))
    return number.copy_abs() if view.sign or not number else number


def _with_digits(number: Decimal, digits: int) -> Decimal:
    return Context(prec=digits, rounding=ROUND_HALF_UP).plus(number)


def spell(amount: Amount, view: View) -> str:
    """By the view's locale, or else with the marks that it was published with."""
    number = viewed(amount, view)
    if not view.locale:
        return f"{number:,f}".translate({ord(","): amount.group, ord("."): amount.mark})
    from babel import Locale
    from babel.numbers import format_decimal, get_minus_sign_symbol

    decimals = len(f"{number:f}".partition(".")[2])
    whole = Locale.parse(view.locale).decimal_formats[None].pattern.partition(".")[0]
    with localcontext(EXACT):
        digits = format_decimal(abs(number), whole + ("." + "0" * decimals) * bool(decimals), view.locale)
    return get_minus_sign_symbol(view.locale) + digits if number < 0 else digits


def view_for(written: str, amount: Amount, published: str = "", scale: str = "") -> View | None:
    """The simplest view that shows `amount` as `written`, if there is one.

    `written` is the number alone: the 5.6 of "$5.6 million". `scale` is the word that the author put beside
    it, if any. `published` is the source's own text, which needs no options.
    """
    if written == published and SCALES.get(scale, amount.power) == amount.power:
        return PLAIN
    wanted = written.split()
    return next(
        (view for view in _candidates(written, amount, scale) if spell(amount, view).split() == wanted), None
    )


def _candidates(written: str, amount: Amount, scale: str) -> Iterator[View]:
    scales = ("", *SCALES) if not scale else ("",) if SCALES[scale] == amount.power else (scale,)
    for number in dict.fromkeys(read_number(written).values()):
        decimals = max(0, -int(number.as_tuple().exponent))
        sign = "none" if amount.number < 0 <= number else ""
        # 5,550,000 may have three digits or more. The fewest that fit are what a reader takes it to have.
        whole = range(len(number.normalize(EXACT).as_tuple().digits), min(number.adjusted(), MOST_DIGITS) + 1)
        for each in scales:
            for locale in (*LOCALES, ""):
                if not each and viewed(amount, PLAIN).copy_abs().as_tuple() == number.copy_abs().as_tuple():
                    yield View("value", locale, sign=sign)
                yield View("value", locale, decimals, None, each, sign)
                yield from (View("value", locale, None, digits, each, sign) for digits in whole)
