"""Finds e-mail addresses, phone numbers, card numbers and IBANs in plain strings, and masks them.

A mask is as long as what it hides and keeps its punctuation, so every offset into a text stays right.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from foto.text import listed

DOT = "•"
EMAIL, PHONE, CARD, IBAN = "e-mail address", "phone number", "card number", "IBAN"
PLURALS = {EMAIL: "e-mail addresses", PHONE: "phone numbers", CARD: "card numbers", IBAN: "IBANs"}
PLURALS[SECURITY_CODE := "card's security code"] = "cards' security codes"
REGIONS = "US", "CN", "IN", "BR", "MX", "RU", "ES", "IT", "PL", "PT", "DK", "NO", "SG", "HK"
"""Countries whose numbers need not begin with 0. Only their numbering plans tell those from other numbers."""
UNGROUPED_REGIONS = "US", "CN", "IN", "GB"
"""With more, nearly any ten digits would be some country's number."""
TRUNK_REGIONS = "GB", "IE", "DE", "FR", "NL", "AU", "NZ", "ZA", "JP"
"""A number that is grouped as theirs are is a phone's, even after "order"."""
LABEL_REACH, LINK_REACH, MOST_GROUPS = 40, 300, 8

_MAY_HOLD_ADDRESS = re.compile(r"[@＠](?<=\S.)|%40|&#64;|[\[(](?:at|AT)[\])]| @ | (?:dot|DOT) ")
_MAY_HOLD_NUMBER = re.compile(r"\d(?:\W{0,3}\d){6}")
_UNUSUAL = re.compile(r"[\u00a0\u2007-\u2015\u202f\u2212\u3000\uff08-\uff5a]|(?![0-9])\d")
# Scripts without spaces are left out, or an address would take its whole sentence with it.
_LETTER = r"a-z\u00c0-\u024f\u0370-\u052f"
_ENDING = r"(?:com?|org|net|edu|gov|de|fr)\b"
_ADDRESS = re.compile(
    rf"[{_LETTER}\d_][{_LETTER}\d_.+%'-]{{0,63}}(?:@|%40|&#64;| ?[\[(]at[\])] ?"
    rf"| @ (?=\S+[.,]{_ENDING})| at (?=\S+ dot {_ENDING}))"
    rf"(?:[{_LETTER}\d-]{{1,63}}(?:\.|,(?={_ENDING})| ?[\[(]dot[\])] ?| dot )){{1,6}}[{_LETTER}]{{2,24}}",
    re.IGNORECASE,
)
_IBAN = re.compile(r"(?<![a-z\d])(?=([a-z]{2}\d\d(?:[ -]?[a-z\d]){11,30}))", re.IGNORECASE)
_DAY, _MONTH, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:1[5-9]|20)\d\d"
_NO_CONTACT = re.compile(
    rf"(?<![\d.+])(?<!\d-)(?:{_YEAR}([-./]){_MONTH}\1{_DAY}|{_DAY}([-./]){_DAY}\2(?:{_YEAR}|\d\d(?![-.]\d))"
    rf"|{_YEAR} ?[-/] ?{_YEAR}|\d\d?[:.]\d\d ?[-/] ?\d\d?[:.]\d\d|\d\d?:\d\d|\d{{1,3}}(?:\.\d{{1,3}}){{3}}(?!\.\d))"
    rf"(?!\d)|(?<![\d/]){_DAY}/{_DAY}(?:/\d\d(?:\d\d)?(?!\d)|(?= ?- ?{_DAY}/))"
)
"""Dates, spans of years, times, and versions or IP addresses."""
_RUN = re.compile(r"(?:\(?\+ ?|\()?\d+(?:(?:\) ?[-.]? ?| ?\(| ?[-/] ?|\.| {1,2})\d+)*")
_PART = re.compile(r"(?:[(+][(+ ]*)?\d(?:[\d.)-]*\d)?")
_CARD_GROUPS = re.compile(r"\d{4}([ .-]+)(?:\d{4}\1\d{4}\1\d{3,4}(?:\1\d{3})?|\d{6}\1\d{4,5})")
_WRAPPED_CARD = re.compile(r"(?<!\d)\d{4}(?:(?:[ -]|[ -]?\r?\n)\d{4}){3}(?!\d)")
_SECURITY_CODE = re.compile(r"(?i)\b(?:cv[vc]2?|csc|security code)\W{0,3}(?:is |was )?(\d{3,4})(?!\d)")
_ISSUED = re.compile(r"(?:4\d|5[0-8]|6\d)\d{14}(?:\d{3})?|(?:2[2-7]|35)\d{14}|3[47]\d{13}|3[068]\d{12}")
_AMERICAN = re.compile(r"(?:1[ .-]?)?(?:\(\d{3}\)[ -]?|\d{3}[ .-])\d{3}[ .-]\d{4}")
_WITH_TRUNK = re.compile(r"\(?0[1-9][\d ()/-]+|0\d(?:\.\d\d){4}|0\d{2,4}\.\d{3,4}\.\d{3,4}")
_AMOUNT = re.compile(r"\d+\.\d+|[1-9]\d{0,2}(?:\.\d{3})+")
_JOINED_BEFORE = re.compile(r"(?i)(?:[a-z_$€£¥₹]|[$€£¥₹] |\d,|[a-z]-)$")
_JOINED_AFTER = re.compile(r"(?i)(?!x\d|ext)[a-z_]|-[a-z]*\d|,\d\d?(?!\d)| ?(?:[$€£¥₹%元円]|(?:eur|usd|gbp|kr|km)\b)")
"""Part of a code or an amount."""
_IN_LINK = re.compile(r"(?:://|www\.)\S*(?<!wa\.me/)(?<!phone=)$")


def _label(words: str, unspaced: str, fillers: str, gap: str = r"[\W_]{0,5}") -> re.Pattern[str]:
    """The words that name a number, right before it."""
    return re.compile(rf"(?i)(?:(?<![^\W_])(?:{words})|{unspaced})(?:{gap}(?:{fillers})){{0,4}}{gap}\Z")


_NUMBER = r"numbers?|num|no|nr|n°|nummer|num[eé]ro|id|code|is|was|ist|lautet|est|es|号码?|番号|是|は"
_PHONE_WORDS = (
    r"(?:tele|cell)?phone|tele?|ph|mob(?:ile?)?|cell|fax|call(?:ed|ing|back)?|ring|dial|text|txt|sms|whatsapp|hotline"
    r"|(?:reach|contact) (?:me|us)|(?:my|contact) (?:number|no)|t[eé]l[eé]?(?:f[oó]n[oe]?|phone|foon)?|handy|ruf|wa\.me"
    r"|anrufen|erreichbar|portable|appelez|m[oó]vil|celular|cellulare|ll[aá]m[ae]\w*|тел(?:ефон)?"
)
_PHONE_UNSPACED = "电话|電話|手机|手機|携帯|致电|전화"
_PHONE_LABEL = _label(_PHONE_WORDS, _PHONE_UNSPACED, f"{_NUMBER}|me|us|back|at|on|to|unter|moi|au|al")
_PHONE_NEARBY = re.compile(rf"(?i)(?<![^\W_])(?:{_PHONE_WORDS})(?![^\W_])|{_PHONE_UNSPACED}")
_CARD_LABEL = _label(r"card|visa|mastercard|amex|cc|(?:kredit)?karten?|carte|tarjeta|carta", "卡|カード", _NUMBER)
_OTHER_LABEL = _label(
    r"orders?|ref(?:erence)?|e?-?tickets?|tkt|case|claim|invoice|receipt|booking|reservation|conf(?:irmation)?|request"
    r"|tracking|parcel|package|shipment|incident|transaction|serial|item|sku|isbn|ean|imei|flight|error|version|build"
    r"|id|policy|account|customer(?=.(?:n[ou]|id|#))|member(?:ship)?|bestell(?:ung)?|auftrags?|rechnungs?|sendungs?|kunden|commande"
    r"|facture|pedido|factura|ordine|заказа?",
    "订单|单号|注文",
    rf"{_NUMBER}|\d{{7,}}(?:,| and| or)",
    # Never across the end of a sentence: "Where is my order? 0171 ...".
    r"(?:(?<=no|nr)\.|(?<=ref|num|tkt|onf)\.)?[ :#=_(-]{0,5}",
)


class Contact(NamedTuple):
    start: int
    stop: int
    what: str


def mask_contacts(texts: Iterable[str]) -> tuple[list[str], Counter[str]]:
    """The masked texts, and how many of each sort were masked."""
    masked, counts = [], Counter[str]()
    for text in texts:
        if contacts := find_contacts(text):
            counts.update(contact.what for contact in contacts)
        masked.append(hidden(text, contacts))
    return masked, counts


def hidden(text: str, contacts: Iterable[Contact]) -> str:
    for start, stop, _ in contacts:
        text = text[:start] + dotted(text[start:stop]) + text[stop:]
    return text


def dotted(text: str) -> str:
    return re.sub(r"\w", DOT, text)


def in_words(counts: Counter[str]) -> str:
    return listed([f"{n:,} {what if n == 1 else PLURALS[what]}" for what in PLURALS if (n := counts[what])])


def find_contacts(text: str, label: str = "") -> list[Contact]:
    """`label` says what the text is, as a column's name does."""
    finders = [_addresses] if _MAY_HOLD_ADDRESS.search(text) else []
    if _MAY_HOLD_NUMBER.search(text):
        finders += [_ibans, _wrapped_cards, _numbers, _security_codes]
    if not finders:
        return []
    lead, found = f"{label}: " if label else "", []
    rest = lead + (text if text.isascii() else _UNUSUAL.sub(_plain, text))
    for finder in finders:
        for start, stop, what in list(finder(rest)):
            if start >= len(lead):
                found.append(Contact(start - len(lead), stop - len(lead), what))
            rest = rest[:start] + DOT * (stop - start) + rest[stop:]
    return sorted(found)


def _plain(match: re.Match[str]) -> str:
    """One ASCII character for a wide one, another script's digit, or a typographer's space or dash."""
    if (sign := match[0]).isdecimal():
        return str(int(sign))
    return "-" if unicodedata.category(sign) in ("Pd", "Sm") and sign != "＋" else _narrow(sign)


def _narrow(sign: str) -> str:
    return narrow if (narrow := unicodedata.normalize("NFKC", sign)).isascii() else " "


def _addresses(text: str) -> Iterator[Contact]:
    return (Contact(*match.span(), EMAIL) for match in _ADDRESS.finditer(text))


def _ibans(text: str) -> Iterator[Contact]:
    """One with a slip in it still tells nearly all, so the country's layout is enough unless it ends in words."""
    from stdnum import iban

    done = 0
    for match in _IBAN.finditer(text):
        for group in re.finditer(r"[^ -]+", match[1]) if match.start() >= done else ():
            number = iban.compact(match[1][: group.end()])
            if len(number) >= 15 and number.isascii():
                mended = number[:2] + iban.calc_check_digits(number) + number[4:]
                if (mended == number or number[8:].isdecimal()) and iban.is_valid(mended, check_country=False):
                    yield Contact(match.start(), done := match.start() + group.end(), IBAN)
                    break


def _wrapped_cards(text: str) -> Iterator[Contact]:
    from stdnum import luhn

    for match in _WRAPPED_CARD.finditer(text) if "\n" in text else ():
        if _ISSUED.fullmatch(digits := re.sub(r"\D", "", match[0])) and luhn.is_valid(digits):
            yield Contact(*match.span(), CARD)


def _security_codes(text: str) -> Iterator[Contact]:
    return (Contact(*match.span(1), SECURITY_CODE) for match in _SECURITY_CODE.finditer(text))


def _numbers(text: str) -> Iterator[Contact]:
    """A run of digits may hold several numbers, such as a card's and its expiry. The longest reading goes first."""
    for run in _RUN.finditer(_NO_CONTACT.sub(lambda match: DOT * len(match[0]), text)):
        parts, first = [part.span() for part in _PART.finditer(text, *run.span())], 0
        while first < len(parts):
            for last in reversed(range(first, min(first + MOST_GROUPS, len(parts)))):
                start, stop = parts[first][0], parts[last][1]
                if what := _read(text, start, stop, whole=last - first == len(parts) - 1):
                    yield Contact(start, stop, what)
                    first = last
                    break
            first += 1


def _read(text: str, start: int, stop: int, whole: bool) -> str | None:
    """A check digit, a country code or a numbering plan proves a number. Short of proof, the word before it decides."""
    written = text[start:stop]
    if not 7 <= len(digits := re.sub(r"\D", "", written)) <= 19:
        return None
    if _IN_LINK.search(text, max(start - LINK_REACH, 0), start):
        return None
    from stdnum import luhn

    written = written if ")" in written else written.removeprefix("(")
    if "(" in written and ")" not in written:
        return None
    before, grouped = text[max(start - LABEL_REACH, 0) : start], _CARD_GROUPS.fullmatch(written)
    joined = _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, stop)
    if _ISSUED.fullmatch(digits) and (grouped or (written == digits and not joined)) and luhn.is_valid(digits):
        return CARD
    american = _AMERICAN.fullmatch(written)
    if written.lstrip("(").startswith("+"):
        is_sum = written.startswith("+ ") or before[-1:].isdecimal()
        return PHONE if not _AMOUNT.fullmatch(written[1:]) and _is_international(written, is_sum) else None
    if american and _is_national(written, ("US",)):
        return PHONE
    has_trunk = _WITH_TRUNK.fullmatch(written) and not joined and 10 <= len(digits) <= 12
    if has_trunk and (_is_national(written, TRUNK_REGIONS) if written != digits else _PHONE_NEARBY.search(before)):
        return PHONE
    if len(digits) >= 13 and (grouped or written == digits) and _CARD_LABEL.search(before):
        return CARD
    named = _PHONE_LABEL.search(before)
    if not named and (joined or _OTHER_LABEL.search(before) or (before.endswith("#") and written == digits)):
        return None
    if grouped and len(digits) in (15, 16) and not re.fullmatch(rf"(?:{_YEAR}\D*)+", written):
        return CARD
    if len(digits) > 15 or _AMOUNT.fullmatch(written) or _JOINED_AFTER.match(text, stop):
        return None
    if american or (_WITH_TRUNK.fullmatch(written) and 9 + (written == digits) <= len(digits) <= 12):
        return PHONE
    if whole and (named or (len(digits) in range(9, 13) and _PHONE_NEARBY.search(before))):
        return PHONE
    if written.startswith("00") and len(digits) > 10:
        return PHONE if _is_international(f"+{written[2:]}", True) else None
    if whole and written == digits and len(digits) in (12, 13) and _is_mobile(f"+{digits}"):
        return PHONE  # a spreadsheet drops the plus
    regions = UNGROUPED_REGIONS if written == digits else REGIONS
    fewest = 10 if written == digits else 8 if written.replace(" ", "") == digits else 9
    could_be = whole and "/" not in written and fewest <= len(digits) <= 11
    return PHONE if could_be and _is_national(written, regions) else None


@lru_cache(4096)
def _is_international(written: str, strictly: bool) -> bool:
    """Unless `strictly`, its length is enough: it may be mistyped, or newer than the library's plans."""
    import phonenumbers

    try:
        number = phonenumbers.parse(written)
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_valid_number(number) if strictly else phonenumbers.is_possible_number(number)


def _is_mobile(written: str) -> bool:
    import phonenumbers

    is_valid = _is_international(written, True)
    return is_valid and phonenumbers.number_type(phonenumbers.parse(written)) == phonenumbers.PhoneNumberType.MOBILE


@lru_cache(4096)
def _is_national(written: str, regions: tuple[str, ...]) -> bool:
    """In use in one of the regions, and unbroken or grouped as it is there. Unbroken, only a mobile number counts."""
    import phonenumbers
    from phonenumbers import PhoneNumberFormat, PhoneNumberType

    groups = re.findall(r"\d+", written)
    for region in regions:
        try:
            number = phonenumbers.parse(written, region)
        except phonenumbers.NumberParseException:
            continue
        if not phonenumbers.is_valid_number(number):
            continue
        if len(groups) == 1:
            if region == "US" or phonenumbers.number_type(number) == PhoneNumberType.MOBILE:
                return True
            continue
        usual = re.findall(r"\d+", phonenumbers.format_number(number, PhoneNumberFormat.INTERNATIONAL))[1:]
        if [own.lstrip("0") for own in groups[-len(usual) :]] == [own.lstrip("0") for own in usual]:
            return True
    return False
