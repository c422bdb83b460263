"""Spans of text that are not language, and so must not be reworded or split."""

import regex

_END = r"""[^\s<>"'“”„«».,;:!?()\[\]]"""  # Punctuation after an address belongs to the sentence.
_URL = rf"(?:\b[a-z][a-z0-9+]{{1,15}}://|\bwww\.)(?:[^\s<>\"“”„«»()]|\([^\s()]*\))*(?:{_END}|\([^\s()]*\))"
_EMAIL = r"(?<![\w.+%'-])\w[\w.+%'-]*+@\w[\w-]*+(?:\.\w[\w-]*+)+"
_PATH = rf"(?<![^\s(])(?:[A-Za-z]:\\|\\\\|[~.]{{0,2}}/(?=\w))\S*{_END}"
_HOST_OR_FILE = rf"(?<![\w.-])\w[\w-]++(?:\.[\w-]++)*\.[a-z][a-z0-9]{{1,4}}(?:/\S*{_END}|/)?(?!\.?\w)"
_VARIABLE = r"\$?\{\{?[^{}\s]*\}\}?|%(?:\d\$|\(\w+\))?[sdif]\b|`[^`\n]{1,200}`|&#?\w{2,8};"
_HANDLE = r"(?<!\w)[@#$]\p{L}\w*|\b\p{Lu}(?:\+\+|#)"

# Stands in a sentence as a noun would.
LITERAL = rf"(?i:{_URL})|{_EMAIL}|{_PATH}|{_HOST_OR_FILE}|{_VARIABLE}|{_HANDLE}"

# Has no place in the grammar.
EMOJI = r"(?:(?=[\p{Extended_Pictographic}\p{Regional_Indicator}]|[\d#*]\ufe0f?\u20e3)\X)+"
SMILEY = r"(?<!\S)(?:[:;]-?[)(DP]+|<3)(?!\w)"
TAG = r"</?[A-Za-z][\w:-]*(?:\s[^<>]{0,500})?/?>|\x1b\[[0-9;]*m"  # markup, and a terminal's colours

LETTER = regex.compile(r"\p{L}")
WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
TITLE = regex.compile(r"\b(?:Herrn?|Frau)\b")  # before a name, and no part of it
TERM = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:[’']\p{L}+)?")  # a word or a number
