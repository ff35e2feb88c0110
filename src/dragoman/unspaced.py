"""The scripts that put no spaces between words, as the inside of a `regex` character class.

The memory's signatures and the phrase tables are made from these, so a change needs a migration.
"""

#: Alphabets, in which a word is several letters with nothing to show where it ends.
RUNNING = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = rf"\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{RUNNING}"
