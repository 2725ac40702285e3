"""Finds e-mail addresses and phone, card and national id numbers in what people type."""

import re

import polars as pl

EMAIL = r"[\w.%+-]@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2}"

# Nothing private can be written without one of these, so few texts need a closer look.
_SUSPECT = r"@|[0-9](?:[ .()/‐-―−-]{0,3}[0-9]){5}"
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—―−", "-"))

_EMAIL = re.compile(EMAIL)
_IMAGE_SCALE = re.compile(r"@\dx\.(?:png|jpe?g|gif|webp|svg)", re.IGNORECASE)


def _number(*forms: str) -> re.Pattern[str]:
    """Any of the forms, unless it is the inside of a longer number or of a code such as `WH-4155550134B`."""
    before = r"(?<![0-9a-z])(?<![0-9][.,-])"
    after = r"(?![0-9])(?![.,-][0-9])(?![a-wyz])"
    return re.compile(f"{before}(?:{'|'.join(forms)}){after}", re.IGNORECASE | re.ASCII)


_BIRTH_DAY = r"(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
_NATIONAL_ID = _number(
    r"\d{3}-\d{2}-\d{4}|\d{3} \d{2} \d{4}",  # United States
    rf"[1-8]\d{{5}}[ -]?(?:19|20)\d\d{_BIRTH_DAY}[ -]?\d{{3}}[\dx]",  # China
    rf"[1-6]\d{{7}}{_BIRTH_DAY}\d{{3}}",  # China, before 1999
    r"[a-z]{1,2}\d{6}\([\da]\)",  # Hong Kong
    rf"\d\d{_BIRTH_DAY}-[1-4]\d{{6}}",  # South Korea
    r"[a-z]{2} \d\d \d\d \d\d [a-d]",  # United Kingdom
    r"\d{3}\.\d{3}\.\d{3}-\d\d",  # Brazil
    r"[12] \d\d \d\d \d\d \d{3} \d{3}(?: \d\d)?",  # France
)
_CARD = _number(
    r"\d{4}(?:[ .-]\d{4}){3}(?:[ -]\d{3})?",
    r"3\d{3}[ -]\d{6}[ -]\d{4,5}",
)
_BARE_CARD = re.compile(r"(?<![0-9.])[2-6][0-9]{13,18}(?![0-9])")
_INTERNATIONAL_PHONE = re.compile(r"(?<![0-9+])\+ ?[1-9](?:[ .()-]{0,2}[0-9]){8,14}(?![0-9])")
_CHINESE_MOBILE = re.compile(r"(?<![0-9.])(?:0{0,2}86[ -]?)?1[3-9][0-9][ -]?[0-9]{4}[ -]?[0-9]{4}(?![0-9])")

# Products have numbers of these shapes too, so a word such as `model` or a valid ISBN clears them.
_PHONE_OR_ID = _number(
    r"(?:1[ .-]?)?(?:\(\d{3}\)[ -]?|[2-9]\d\d[ .-]?)\d{3}[ .-]?\d{4}",  # North America
    r"\d{3}-\d{3}-\d{4}",
    r"\(?0[1-9]\d{0,3}\)?[ /-]{0,3}\d{3,4}[ -]?\d{3,4}",  # With a trunk prefix, as in most countries
    r"0[1-9](?:[ .-]\d\d){4}",  # France
    r"00[1-9](?:[ -]?\d){9,12}",  # Dialled from abroad
    r"[6-9]\d{4}[ -]\d{5}",  # India
    r"[2-9]\d{3}[ -]\d{4}[ -]\d{4}",  # India's Aadhaar
    r"[a-z][12]\d{8}",  # Taiwan's id
    r"[a-ceghj-pr-tw-z]{2}\d{6}[a-d]",  # The United Kingdom's id, unspaced
)
_PRODUCT_WORD = re.compile(
    r"(?:\b(?:model|part|p/n|pn|sku|item|mpn|oem|isbn|upc|ean|gtin|asin)|型号|货号|编号|条码|书号)"
    r"[\s:#.-]*(?:(?:no|number)[\s:#.]*)?$",
    re.IGNORECASE,
)
# The shortest phone number with its area code. A date has one digit fewer.
_MIN_DIGITS = 9

# After one of these words, a number of any shape is someone's own.
_ANNOUNCED = re.compile(
    r"(?:(?<![a-z])(?:(?:tele)?phone (?:number|no)|tel|call|fax|whatsapp|ssn|social security|passport|"
    r"national id|id card|credit card|card number|aadhaa?r|dni|cpf)|"
    r"电话|電話|手机号|手機號|身份证|身份證|护照|卡号)"
    r"(?:[\s:#.]|号|码|是|number|no|is|me|at|on)*[a-z]{0,2}"
    r"(?!\d{4}-\d\d-|(?:19|20)\d\d[ -](?:19|20)\d\d\b)\d(?:[ -]?\d){6}",
    re.IGNORECASE,
)
_LABEL_AGAINST_NUMBER = re.compile(r"(?<![a-z])(phone|mobile|cell|id|card|visa)-?(?=\d)", re.IGNORECASE)


def are_private(texts: pl.Series) -> pl.Series:
    """For each tidy text, whether it holds something that points at one person."""
    suspects = texts.filter(texts.str.contains(_SUSPECT))
    private = pl.Series([text for text in suspects if is_private(text)], dtype=pl.String)
    return texts.is_in(private.implode()).fill_null(False)


def is_private(text: str) -> bool:
    text = _LABEL_AGAINST_NUMBER.sub(r"\1 ", text.translate(_DASHES))
    if _EMAIL.search(_IMAGE_SCALE.sub("", text)) or _ANNOUNCED.search(text):
        return True
    if any(_passes_luhn(number) for number in _BARE_CARD.findall(text)):
        return True
    for pattern in (_NATIONAL_ID, _CARD, _INTERNATIONAL_PHONE, _CHINESE_MOBILE):
        if not all(_is_series(number) for number in pattern.findall(text)):
            return True
    return any(not _names_a_product(found) for found in _PHONE_OR_ID.finditer(text))


def mask(text: str) -> str:
    """The shape of a text without its content: `xxx@xxxx.xxx`, `999-9999`."""
    return re.sub(r"[^\W\d_]", "x", re.sub(r"\d", "9", text))


def _names_a_product(found: re.Match[str]) -> bool:
    number = found.group()
    digits = re.sub(r"\D", "", number)
    if len(digits) < _MIN_DIGITS and not number[0].isalpha():
        return True
    before = found.string[: found.start()]
    return _is_series(number) or _is_isbn(number) or _is_barcode(number) or bool(_PRODUCT_WORD.search(before))


def _is_series(number: str) -> bool:
    """Whether the groups are years, or sizes as round as `600 900 1200`."""
    groups = re.split(r"[ .-]", number)
    if len(groups) < 3:
        return False
    years = all(re.fullmatch(r"(?:19|20)\d\d", group) for group in groups)
    return years or all(re.fullmatch(r"[1-9]\d*0", group) for group in groups)


def _is_isbn(number: str) -> bool:
    # One phone number in eleven has a right check digit by chance. These start as English books do.
    if not re.fullmatch(r"[01]\d{9}", number):
        return False
    return sum(weight * int(digit) for weight, digit in enumerate(number, start=1)) % 11 == 0


def _is_barcode(number: str) -> bool:
    if not re.fullmatch(r"\d{12,13}", number):
        return False
    digits = [int(digit) for digit in reversed(number)]
    return (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 == 0


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number)]
    doubled = [sum(divmod(2 * digit, 10)) for digit in digits[1::2]]
    return (sum(digits[::2]) + sum(doubled)) % 10 == 0
