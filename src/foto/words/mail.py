"""Finds what mail programs and the custom of letters add to a text: quoted replies and signatures."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from foto.words import tuning
from foto.words.passages import Span
from foto.words.pieces import BREAK, CONTACT, FIRST_PERSON, WORD, blanked, lines, pieces

LONGEST_ATTRIBUTION, LONGEST_NAME, LONGEST_COVER_NOTE, LONGEST_BULLET = 250, 6, 6, 5
_WROTE = (
    r"\b(?:(?<!\bI )(?<!\bwe )(?:wrote|writes)|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti"
    r"|napisał|pisze|napsal|a scris|írta|yazdı|menulis|đã viết|έγραψε|написал|написав|пишет|كتب|כתב)"
    r"|写道|寫道|書きました|작성"
)
_VERB, _SAYS = re.compile(_WROTE, re.I), re.compile(rf"{_WROTE}|\b(?:said|says?|repl(?:y|ied)|quote)\b", re.I)
_DATE = re.compile(r"\b(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d\d")
_STAMP = re.compile(r"\d:\d\d|\w@[\w-]+\.\w|\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)\b")
_ADDRESSED = re.compile(r"@[\w.-]+ ?(?:>|&gt;|\))\s?[:：]$")
_QUOTED = re.compile(r"(?:>|&gt;)")
# Not ">2 hours" or ">:(".
_PLAINLY_QUOTED = re.compile(r"(?:>|&gt;)+(?:$| (?![\d$£€])|(?=[^\W\d]))")
# An export may have lost the line breaks, so these are also found within a line.
_OPENER = r"\b(?:On|Am|Le|El|Il|Em|Op|Den|Dne|Dnia|W dniu) (?=(?:[^\W\d]{2,10}[.,]{0,2} ){0,2}\d)"
_ATTRIBUTION = re.compile(rf"{_OPENER}(?:(?!{_OPENER})[^\n]){{5,160}}?(?:{_WROTE})[^\n]{{0,100}}?:(?=\s)")
_RULE = re.compile(
    r"(?<![-_])[-_]{2,40} ?(?:(?:original|forwarded) (?:message|e-?mail)|(?:ursprüngliche|weitergeleitete) nachricht"
    r"|original-?nachricht|message (?:d['’]origine|original|transféré)|mensaje (?:original|reenviado)"
    r"|messaggio (?:originale|inoltrato)|mensagem (?:original|encaminhada)|(?:oorspronkelijk|doorgestuurd) bericht"
    r"|ursprungligt meddelande|oprindelig meddelelse|opprinnelig melding|(?:исходное|пересылаемое) сообщение"
    r"|原始邮件|原始郵件|元のメッセージ|원본 메시지) ?[-_]{2,}|begin forwarded message:",
    re.I,
)
_FOOT = re.compile(r"(?<![#-])[#-]{2,4} ?[^\n#]{0,30}(?:reply|write) above this line ?[#-]*", re.I)
_FROM = "From|Von|De|Da|Van|Från|Fra|Od|Lähettäjä|Kimden|От|Від|发件人|寄件者|差出人|送信者|보낸 ?사람"
_SUBJECT = (
    "Subject|Betreff|Objet|Asunto|Oggetto|Assunto|Onderwerp|Ämne|Emne|Temat|Předmět|Aihe|Konu|Тема|主题|主旨|件名|제목"
)
_HEADER = re.compile(rf"(?<![^\s>])\**(?:{_FROM})\**\s?[:：](?s:.{{3,600}}?)(?<![^\s>])\**(?:{_SUBJECT})\**\s?[:：]\**")
_DATED = re.compile(
    rf"{_DATE.pattern}|\d:\d\d|\b(?:Sent|Date|Gesendet|Datum|Envoyé|Enviado|Inviato|Verzonden)\W{{0,3}}:"
)
_REPLY_MARK = re.compile(r"\s*(?:re|aw|sv|antw|r|odp|回复|答复)\s?[:：]", re.I)
_FORWARD_MARK = re.compile(r"\s*(?:fwd?|wg|tr|rv|enc|转发)\s?[:：]", re.I)
_FORWARDED = re.compile("forwarded|weitergeleitet|transféré|reenviado|inoltrato|encaminhada|doorgestuurd|пересыл", re.I)
_BLOCKQUOTE = re.compile(r"<blockquote\b|\[quote\b", re.I), re.compile(r"</blockquote>|\[/quote\]", re.I)

_FORMAL = (
    r"(?:with )?(?:(?:kind(?:est)?|best|warm(?:est)?|thanks (?:and|&)) )?regards|best wishes"
    r"|(?:yours )?sincerely(?: yours)?|yours (?:faithfully|truly)|mfg"
    r"|(?:mit )?(?:freundliche|beste|viele|liebe|herzliche|schöne)[nm]? gr(?:ü|ue|u)(?:ß|ss)(?:en?)?"
    r"|(?:bien )?cordialement|(?:sincères|meilleures) salutations|bien à vous|atentamente|un (?:cordial )?saludo"
    r"|saludos(?: cordiales)?|(?:cordiali|distinti) saluti|atenciosamente|(?:com os melhores )?cumprimentos"
    r"|(?:met )?vriendelijke groet(?:en)?|(?:med )?vänliga? hälsning(?:ar)?|med (?:venlig|vennlig) hilsen|mvh"
    r"|ystävällisin terveisin|z poważaniem|pozdrawiam|s pozdravem|saygılarımla|с уважением|з повагою"
)
_CASUAL = (
    r"(?:many )?thanks(?: again| in advance)?|thank you|(?:all the )?best|cheers|br|gru(?:ß|ss)|danke|[lv]g|merci"
    r"|gracias|grazie"
)
_OPENING = re.compile(r"(?P<line>[\r\n>])[ \t]*|[.!?][ \t]*| (?=[A-Z]\w+,? [a-z&]|[A-Z]\w+,)")
_SIGN_OFF = re.compile(rf"(?:(?P<formal>{_FORMAL})|{_CASUAL})\b[,.!]?|(?<=[\r\n>])(?P<dashes>--)(?=\s)", re.I)
_FIRST_NAME = re.compile(r" [A-Z][a-z]+(?: [A-Z][a-z]*)?\r?\n")
_MAY_NAME_DEVICE = re.compile("Se|En|In|Ve|Sk|Wy|От|Vo|Ge|iP|发")
_DEVICE = re.compile(
    r"(?:(?:Sent (?:from|via|with|using)|Envoyé (?:de|depuis)|Enviado (?:desde|do|de)|Inviato da|Skickat från"
    r"|Ver(?:zonden|stuurd) vanaf|Sendt fra|Wysłane z|Отправлено [си]з?|Von(?= meinem \w+ gesendet)|Gesendet von) "
    r"(?:my |mon |mi |meu |mijn |min |meinem )?(?:iPhone|iPad|Android|Samsung|Galaxy|Huawei|BlackBerry|Outlook"
    r"|Yahoo Mail|Mail for|Proton ?Mail|(?:smart)?phone|mobile)"
    r"(?: (?:[A-Z\d]\w*|for|on|device|smartphone|phone|gesendet|aus)){0,4}"
    r"|Get Outlook for \w+|iPhoneから送信|发自我的 ?(?:iPhone|iPad|\w{0,4}手机))"
    r"(?:\.(?= [A-Z])|\.?(?=[ \t]*(?:$|\r|<)))",
    re.M,
)
_CHANNEL = re.compile(
    r"(?:[temfpw]|tel\w*|tél\w*|phone|mob\w*|cell|fax|e-?mail|web\w*|address|office|direct)\.? ?[:：]", re.I
)
_ENDED = re.compile(r"[!?。！？]|(?<!\b[A-Z])(?<!\b(?:Co|Jr))(?<!\b(?:Ltd|Inc))\.$|^P\.? ?S\b|[:：]$")


class History(NamedTuple):
    """Earlier mail that runs to the end of a text without quotation marks."""

    start: int
    body: int
    """Where its header ends."""
    is_earlier: bool = True
    """Otherwise it is the message itself: sent through a contact form, or passed on by a colleague."""


def quoted_replies(text: str) -> tuple[list[Span], History | None]:
    """The parts that are marked as quoted, and the earlier mail below, if there is any."""
    spans, histories = list[Span](), []
    if ">" in text or "&gt;" in text or ":" in text or "：" in text:
        spans, history = _by_line(text) if BREAK.search(text) else ([], None)
        histories += [history] if history else []
        for match in _ATTRIBUTION.finditer(blanked(text, spans)) if _DATE.search(text) else ():
            if _DATE.search(match[0]) and _QUOTED.match(text[match.end() : match.end() + 9].lstrip()):
                spans.append((match.start(), end.start() if (end := BREAK.search(text, match.end())) else len(text)))
                break
            if _DATE.search(match[0]) and _STAMP.search(match[0]):
                histories.append(History(*match.span()))
                break
        if text.count(":") + text.count("：") > 1:
            histories += [_after_header(text, match) for match in _HEADER.finditer(text) if _is_header(match[0])]
    if ("--" in text or "__" in text or "orwarded" in text) and (rule := _RULE.search(text)):
        header = _HEADER.search(text, rule.end())
        body = (header if header and header.start() < rule.end() + 9 else rule).end()
        is_passed_on = _FORWARDED.search(rule[0]) and _is_cover_note(text[: rule.start()])
        histories.append(History(rule.start(), body, not is_passed_on))
    if "above this line" in text and (foot := _FOOT.search(text)):
        histories.append(History(*foot.span()))
    if ("</" in text or "[/" in text) and (opened := _BLOCKQUOTE[0].search(text)):
        spans += [(opened.start(), closed.end()) for closed in _BLOCKQUOTE[1].finditer(text, opened.end())][-1:]
    unquoted = blanked(text, spans) if histories else ""
    return spans, min((own for own in histories if unquoted[own.start] != "\n"), default=None)


def _after_header(text: str, header: re.Match[str]) -> History:
    """A mail program dates what it quotes, and a form does not."""
    if _FORWARD_MARK.match(text, header.end()):
        return History(*header.span(), not _is_cover_note(text[: header.start()]))
    return History(*header.span(), bool(_DATED.search(header[0]) or _REPLY_MARK.match(text, header.end())))


def _is_cover_note(note: str) -> bool:
    """Such as "FYI" or "Can you take this one?", which say nothing of their own."""
    return len(WORD.findall(note)) <= LONGEST_COVER_NOTE and not FIRST_PERSON.search(note)


def _is_header(block: str) -> bool:
    """ "From: Leeds, To: York" in a complaint is none."""
    return bool(_STAMP.search(block) or _DATE.search(block))


def _by_line(text: str) -> tuple[list[Span], History | None]:
    places = list(lines(text))
    wording = [text[start:end] for start, end in places]
    marked = [bool(_QUOTED.match(line)) for line in wording]
    spans, quoting, has_own = [], False, not all(marked)
    for i, line in enumerate(wording):
        if marked[i]:
            if i == 0 or not (marked[i - 1] or quoting):
                # After "My complaints:" the marks are bullets.
                listing = i > 0 and not _SAYS.search(wording[i - 1]) and _is_list(wording[i - 1], wording[i:])
                quoting = bool(_PLAINLY_QUOTED.match(line)) and not listing and has_own
            spans += [places[i]] * quoting
            continue
        quoting = False
        if i + 1 == len(wording) or not line.endswith((":", "：")):
            continue
        # A long attribution is wrapped.
        first = i - (i > 0 and not _DATE.search(line) and bool(re.match(_OPENER, wording[i - 1])))
        whole, start = " ".join(wording[first : i + 1]), places[first][0]
        if inline := _ATTRIBUTION.search(text, start, places[i][1] + 1):
            whole, start = inline[0], inline.start()
        dated, stamped, wrote = _DATE.search(whole), _STAMP.search(whole), _VERB.search(whole)
        if len(whole) > LONGEST_ATTRIBUTION:
            continue
        if marked[i + 1] and ((dated and stamped) or (wrote and (dated or stamped or len(whole.split()) <= 4))):
            spans.append((start, places[i][1]))
            quoting = True
        elif dated and stamped and (wrote or _ADDRESSED.search(whole)):
            return spans, History(start, places[i][1])
    return spans, None


def _is_list(heading: str, following: Sequence[str]) -> bool:
    """Without a colon, by several fragments in lower case."""
    items = [line.lstrip("> ") for line in takewhile(_QUOTED.match, following)]
    fragments = (item[:1].islower() and item[-1].isalnum() and len(item.split()) <= LONGEST_BULLET for item in items)
    return heading.endswith(":") or (len(items) > 1 and all(fragments))


def signatures(text: str) -> Iterator[Span]:
    """A sign-off with the names and addresses after it, and the line that a phone adds. A postscript is no part."""
    if _MAY_NAME_DEVICE.search(text):
        yield from (match.span() for match in _DEVICE.finditer(text) if _stands_apart(text, match.start()))
    done = 0
    for opening in _OPENING.finditer(text) if "," in text or BREAK.search(text) else ():
        match = _SIGN_OFF.match(text, opening.end())
        if not match or match.start() < done or not WORD.search(text, 0, match.start()):
            continue
        rest = text[match.end() : match.end() + tuning.LONGEST_SIGNATURE]
        own_line = bool(BREAK.match(rest.lstrip(" \t")))
        # "Thanks." at the end of a line is the writer's, whatever follows.
        signs = bool(opening["line"] or match["formal"]) + (own_line or bool(match["dashes"])) + match[0].endswith(",")
        named = opening["line"] and _FIRST_NAME.match(rest)
        if signs < 2 or not (own_line or named or match["formal"] or match["dashes"]):
            continue
        end = 0
        for piece in pieces(rest)[: -1 if len(rest) == tuning.LONGEST_SIGNATURE else None]:
            if not _is_card(rest[piece.start : piece.end], first=not end):
                break
            end = piece.end
        if end or (match["formal"] and own_line):
            yield match.start(), (done := match.end() + end)


def _stands_apart(text: str, start: int) -> bool:
    """Its capital marks it where a full stop is missing, but not in a headline."""
    before = text[max(start - 50, 0) : start].rstrip(" \t")
    return not before or not before[-1].isalnum() or not before.rsplit(None, 1)[-1].istitle()


def _is_card(wording: str, first: bool) -> bool:
    """Whether it reads like a line of a business card: a name, a title, a firm or an address, but no sentence."""
    words = [word for word in wording.split() if word[0].isalpha() and not CONTACT.search(word)]
    small, capital = sum(word.islower() for word in words), sum(word.istitle() for word in words)
    if len(words) > 16 or wording.startswith(("#", "- ", "* ")) or (len(words) > 3 and wording.isupper()):
        return False
    if CONTACT.search(wording) or " | " in wording:
        return small <= max(capital, 1)
    if not first and _CHANNEL.fullmatch(wording):
        return True
    if first and max(len(part.split()) for part in wording.split(",")) > LONGEST_NAME:
        return False  # a headline
    if first and len(words) == capital <= 3:
        return not wording.endswith(("!", "?"))
    return not _ENDED.search(wording) and (capital >= 2 * small and not wording.islower()) and len(wording) <= 120
