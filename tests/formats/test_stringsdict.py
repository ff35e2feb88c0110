import plistlib

import pytest
from catalogues import entries, identity, load, render, sources, texts, translate
from hypothesis import given

from dragoman.errors import UsageError

NAME = "Localizable.stringsdict"
RULE = {"NSStringFormatSpecTypeKey": "NSStringPluralRuleType", "NSStringFormatValueTypeKey": "d"}
TABLE = {
    "inbox": {
        "NSStringLocalizedFormatKey": "Inbox: %#@mails@",
        "mails": RULE | {"zero": "No mail", "one": "%d mail", "other": "%d mails & more"},
    },
    "greeting": {"NSStringVariableWidthRuleType": {"1": "Hi", "50": "Welcome back"}},
}
FILE = plistlib.dumps(TABLE, sort_keys=False)


def test_only_text_is_translated():
    assert sources(NAME, FILE) == {
        "inbox": "Inbox: %#@mails@",
        "inbox.mails:zero": "No mail",
        "inbox.mails:one": "%d mail",
        "inbox.mails:other": "%d mails & more",
        "greeting.NSStringVariableWidthRuleType.1": "Hi",
        "greeting.NSStringVariableWidthRuleType.50": "Welcome back",
    }
    assert identity(NAME, FILE) == FILE


@pytest.mark.parametrize(
    ("target", "forms"),
    [("pl", {"zero", "one", "few", "many", "other"}), ("ja", {"zero", "other"})],
)
def test_a_plural_gets_the_targets_forms(target, forms):
    inbox = plistlib.loads(translate(NAME, FILE, target).encode())["inbox"]

    assert inbox["NSStringLocalizedFormatKey"] == "INBOX: %#@mails@"
    assert inbox["mails"].items() >= RULE.items()
    assert inbox["mails"].keys() - RULE.keys() == forms
    assert inbox["mails"]["other"] == "%d MAILS & MORE"


@given(texts())
def test_any_translation_reads_back(text):
    written = render(NAME, FILE, "de", {"inbox.mails:one": text})

    assert plistlib.loads(written)["inbox"]["mails"]["one"] == text
    assert entries(NAME, written)["inbox.mails:one"].text == text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<resources/>", "line 1: expected a <plist>"),
        ("<plist><dict>\n<key>a</key></dict></plist>", "line 2: expected a <key> and then"),
    ],
)
def test_another_shape_is_refused(content, cause):
    with pytest.raises(UsageError, match=cause):
        load(NAME, content)
