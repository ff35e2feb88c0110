"""Taking a chat model's own remarks off its translation.

Something is a remark only where the source has no counterpart for it: a line, a colon, a bracket
or a mention of translating too many. What is certainly a remark is removed. Where that leaves
doubt, the answer is rejected, because a lost candidate costs less than chatter in a product.
"""

import re
from functools import cache

from babel import Locale, UnknownLocaleError

from dragoman.engines.base import Request
from dragoman.engines.openai.phrases import is_known, phrases
from dragoman.engines.openai.wrappers import has_content, has_stray_markup, unwrap
from dragoman.errors import DragomanError
from dragoman.languages import ENGLISH, Language

_COLON = re.compile(r"：|(?<!\d):(?!//)|:(?![\d/])")
_ASSENT = "(?:sure|certainly|of course|okay|ok|absolutely|gerne?|natürlich|bien sûr|claro|好的)"
_PRESENTING = re.compile(
    rf"(?:{_ASSENT}\W*)?(?:here(?:['’]s| is| are| you go| it is)|below is)\b", re.I
)
_BARE_LABEL = re.compile(rf"{_ASSENT}(?:, \w+ \w+)?|output|answer|result|response|target", re.I)
_DECORATION = " \t*_#>:：.!！。-—=([（)]）"
_BRACKETED_END = re.compile(
    r"(?<!\s)\s*+(?:(?<![*_])[*_]++)?[(\[（]([^()\[\]（）]{1,400})[)\]）][*_.]*+$"
)
_SENTENCE_END = re.compile(r"[.!?][\"”“»)]?\s+(?=\S)|[。！？।]\s*(?=\S)")
_OR = r"(?:or|oder|ou|o|или|或者?|または)"
_OTHER_CHOICE = re.compile(rf"\s/\s|[(（]{_OR}[\s:：]|[\"”“»」],? ?{_OR} ?[\"„“«「]|\s{_OR}:", re.I)
_CHOICE_IN_SOURCE = re.compile(rf"[/／|・]|\b{_OR}\b|或|亦|也可|また|か")
_EQUATION = re.compile(r"\W*(?:->|→|=>|=|:| [-–—] |means\b|translates\b|in \w+ is\b|is \W)")
_ENGLISH_OFFER = re.compile(
    r"\b(?:Let me know if|[Hh]ope th(?:is|at) helps|Feel free to ask|Would you like me to"
    r"|(?<!s )Note: (?:[Tt]he|[Tt]his|I|[Ii]n|[Ii]t)\b)"
)
_ENGLISH_ASSENT = re.compile(r"(?:sure|certainly|of course)[!.]", re.IGNORECASE)
_CHEERY_ASSENT = re.compile(rf"¡?{_ASSENT} ?[!！]", re.IGNORECASE)
_ENGLISH_LABEL = re.compile(r"(?:output|answer|result|response|target)$", re.IGNORECASE)
_FORMULA_WORD = re.compile(
    "the|of|is|in|into|to|final|text|sentence|version|would|be|auf|en|em|на", re.IGNORECASE
)
_LONGEST_PREAMBLE = 150
# Each round reads the whole answer, and may take off only one line.
_MOST_ROUNDS = 20


class ChatterError(DragomanError):
    """The translation cannot be told from the model's remarks."""


def extract_translation(answer: str, request: Request) -> str:
    """The translation in `answer`, without the remarks around it."""
    remarks = _Remarks(request)
    text = answer.strip()
    for _ in range(_MOST_ROUNDS):
        before = text
        for remove in (remarks.drop_lines, remarks.drop_label, remarks.drop_closing_note):
            text = remove(unwrap(text, request.text)).strip()
        if text == before:
            break
    else:
        raise ChatterError("the answer has remarks in it")
    if has_stray_markup(text, request.text):
        raise ChatterError("the answer has markup that the source lacks")
    if doubt := remarks.doubt(text):
        raise ChatterError(doubt)
    return text


class _Remarks:
    def __init__(self, request: Request) -> None:
        self._source = request.text.strip()
        self._source_lines = _lines(self._source)
        self._into_english = request.target.code == "en"
        self._source_is_known = is_known(request.source)
        self._translating = phrases("translation", ENGLISH, request.source, request.target)
        self._note = phrases("note", ENGLISH, request.target)
        self._source_note = phrases("note", ENGLISH, request.source)
        self._language = _names(request.target, request.source)

    def drop_lines(self, text: str) -> str:
        """Remove a preamble or notes that are on lines of their own."""
        lines = text.split("\n")
        filled = [index for index, line in enumerate(lines) if has_content(line, self._source)]
        expected = len(self._source_lines)
        if len(filled) <= expected:
            return text
        rest = "\n".join(lines[1:])
        head, tail = "\n".join(lines[: filled[expected]]), lines[filled[expected] :]
        has_preamble = self._is_preamble(lines[0], rest)
        has_notes = self._are_notes(tail, head)
        if has_preamble and has_notes:  # Either could be the translation, but not both.
            return rest if _is_lead_in(lines[0]) or len(filled) > expected + 1 else text
        return rest if has_preamble else head if has_notes else text

    def drop_label(self, text: str) -> str:
        """Remove a preamble that ends in a colon on the translation's own line."""
        label, rest = _split_label(text)
        if not rest or not _has_more(_COLON, text, self._source):
            return text
        # In a language whose words we do not know, the label may be the source's own.
        could_be_own = self._into_english and not self._source_is_known
        is_bare = len(label.split()) <= 1
        if could_be_own and not is_bare:
            return text
        return rest if self._is_preamble(label, rest, inline=True) else text

    def drop_closing_note(self, text: str) -> str:
        """Remove a note in brackets at the end of the translation's own line."""
        found = _BRACKETED_END.search(text)
        if not found or not found.start() or _brackets(text) <= _brackets(self._source):
            return text
        words = found[1].strip(_DECORATION)
        is_note = self._note.match(words) and not self._source_note.search(self._source)
        is_gloss = words.casefold() == self._source.strip(_DECORATION).casefold()
        is_remark = is_note or self._has_extra_mention(words) or (is_gloss and " " in words)
        return text[: found.start()] if is_remark else text

    def doubt(self, text: str) -> str | None:
        """Why `text` cannot be trusted to be the translation alone."""
        source = self._source
        if not text:
            return "the answer holds no translation"
        if len(_lines(text)) > len(self._source_lines):
            return "the answer has more lines than the source"
        if _has_more(_OTHER_CHOICE, text, source) and not _CHOICE_IN_SOURCE.search(source):
            return "the answer offers alternatives"
        _, echoed, after = text.partition(source) if source else ("", "", "")
        if echoed and text.find(source) < 2 and _EQUATION.match(after) and len(after) > 3:
            return "the answer repeats the source"
        return "the answer has remarks in it" if self._has_remark(text) else None

    def _has_remark(self, text: str) -> bool:
        source = self._source
        label, rest = _split_label(text)
        has_label = bool(rest or _COLON.search(text[-3:]))
        if has_label and self._is_foreign(_PRESENTING, label):
            return True
        extra_sentence = _has_more(_SENTENCE_END, text, source)
        if extra_sentence and self._is_foreign(_ENGLISH_ASSENT, text):
            return True
        if extra_sentence and _CHEERY_ASSENT.match(text) and not re.search("[!！,，]", source):
            return True
        # In English, an offer is the model's only if it makes a sentence too many.
        for offer in _ENGLISH_OFFER.finditer(text):
            is_extra = extra_sentence or (offer.start() > 1 and not _SENTENCE_END.search(source))
            if offer[0] not in source and (is_extra or not self._into_english):
                return True
        closing = _BRACKETED_END.search(text)
        if closing and _brackets(text) > _brackets(source) and self._note.match(closing[1]):
            return True
        if self._translating.search(source) or not self._translating.search(text):
            return False
        if not self._source_is_known:
            return has_label and _has_more(_COLON, text, source) and self._has_mention(label)
        return has_label or extra_sentence or bool(self._language.search(text))

    def _are_notes(self, lines: list[str], translation: str) -> bool:
        """Whether these lines, which follow `translation`, are the model's own."""
        source = self._source
        line = next((line.strip() for line in lines if line.strip(_DECORATION)), "")
        if not line:
            return self._source_lines[-1].strip(_DECORATION) != ""
        # The model may just have broken a line of the source, whose end then looks like a note.
        if (
            _has_more(_SENTENCE_END, source, translation.strip())
            or self._source_note.match(self._source_lines[-1].strip(_DECORATION))
            or (len(self._source_lines) > 1 and not translation.endswith("\n"))
            or (_is_lead_in(translation) and not _is_lead_in(source))
        ):
            return False
        # A bare mention is not enough: "The translation is ..." follows a preamble.
        in_brackets = _BRACKETED_END.fullmatch(line) and self._has_extra_mention(line)
        return bool(in_brackets or self._note.match(line.strip(_DECORATION)))

    def _is_preamble(self, line: str, rest: str, *, inline: bool = False) -> bool:
        words = line.strip(_DECORATION)
        # More than "Sure!" and one sentence may say that what follows is no translation at all.
        if len(words) > _LONGEST_PREAMBLE or any(
            len(s) > 10 for s in _SENTENCE_END.split(words)[:-1]
        ):
            return False
        has_more_on_it = _split_label(line)[1].strip(_DECORATION)
        if "{" in words or has_more_on_it or self._may_be_own_lead_in(rest):
            return False
        if not words:
            return not inline and self._source[:1] not in _DECORATION
        # Notes further down may mention translating too, and say nothing about this line.
        body = [row for row in rest.split("\n") if has_content(row.strip("-"), self._source)]
        whole = _BRACKETED_END.sub("", "\n".join([line, *body[: len(self._source_lines)]]))
        leads_in = inline or _is_lead_in(line)
        if self._has_mention(words) and _has_more(self._translating, whole, self._source):
            if leads_in and not inline:
                return True
            # Only the English formula words are listed, so other languages get some slack.
            slack = 3 if leads_in and not self._into_english else 0
            return bool(_PRESENTING.match(words)) or self._count_own_words(words) <= slack
        if self._language.search(words) and _has_more(self._language, whole, self._source):
            return leads_in and (bool(_PRESENTING.match(words)) or not self._count_own_words(words))
        if inline:
            return self._is_foreign(_PRESENTING, words) or self._is_foreign(_ENGLISH_LABEL, words)
        is_extra = _has_more(_COLON if leads_in else _SENTENCE_END, whole, self._source)
        is_bare = is_extra and bool(_BARE_LABEL.fullmatch(words))
        return is_bare or self._is_foreign(_PRESENTING, words)

    def _count_own_words(self, label: str) -> int:
        """The words that would make a label a title or a credit, as in "Translated by Ann Lee"."""
        words = re.findall(r"\w+", self._language.sub("", label.replace(self._source, "")))
        return sum(not (_FORMULA_WORD.fullmatch(word) or self._has_mention(word)) for word in words)

    def _may_be_own_lead_in(self, rest: str) -> bool:
        """Whether the source reads like a preamble, and `rest` like a note on its translation."""
        source, rest = self._source, rest.lstrip(" \n-*_")
        if not (self._has_mention(source) or self._language.search(source)):
            return False
        return bool(self._note.match(rest) or _BRACKETED_END.fullmatch(rest))

    def _has_mention(self, text: str) -> bool:
        return bool(self._translating.search(text))

    def _has_extra_mention(self, text: str) -> bool:
        return (
            self._source_is_known
            and self._has_mention(text)
            and not self._has_mention(self._source)
        )

    def _is_foreign(self, english: re.Pattern[str], text: str) -> bool:
        """Whether `text` begins with English that is neither the target language nor an echo."""
        found = english.match(text)
        return bool(
            found and not self._into_english and found[0].lower() not in self._source.lower()
        )


def _lines(text: str) -> list[str]:
    return [line for line in text.split("\n") if line.strip()] or [""]


def _has_more(pattern: re.Pattern[str], text: str, source: str) -> bool:
    return len(pattern.findall(text)) > len(pattern.findall(source))


def _brackets(text: str) -> int:
    return sum(map(text.count, "([（【"))


def _split_label(text: str) -> tuple[str, str]:
    label, *rest = _COLON.split(text, maxsplit=1)
    if not rest or "\n" in label:
        return text, ""
    # The colon of a bold label is often inside the stars.
    return label, (rest[0].removeprefix("**") if label.count("**") % 2 else rest[0]).strip()


def _is_lead_in(text: str) -> bool:
    return text.rstrip(" *_\r\n").endswith((":", "："))


@cache
def _names(target: Language, source: Language) -> re.Pattern[str]:
    """Matches the target language's name in English, in itself and in the source language."""
    plain = Language(target.code)
    names = [target.name, plain.name]
    for code in (target.code, source.code):
        try:
            names.append(Locale(code).languages.get(target.code, plain.name))
        except UnknownLocaleError:
            continue
    return re.compile("|".join(map(re.escape, names)), re.IGNORECASE)
