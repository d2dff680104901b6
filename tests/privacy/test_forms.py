"""One form on each line of the two lists. `⏎` ends a line within it, and secrets stand between `«` and `»`."""

import json
import re
from pathlib import Path

import pytest

from ait.privacy.masking import mask


def forms(name):
    lines = Path(__file__).with_name(name).read_text().splitlines()
    return [line.replace("⏎", "\n").replace("␍", "\r") for line in lines]


@pytest.mark.parametrize("form", forms("secret_forms.txt"))
def test_a_secret_is_masked_by_its_place(form):
    masked = mask(re.sub("[«»]", "", form), ())
    assert [
        part for secret in re.findall("«(.*?)»", form) for part in (secret[:5], secret[-5:]) if part in masked
    ] == []
    assert masked.startswith(form.partition("«")[0].removesuffix("root:"))
    assert masked.endswith(form.rpartition("»")[2])
    assert mask(masked, ()) == masked


WRAPPINGS = {
    "diff": lambda text: "@@ -1 +1 @@\n" + re.sub("(?m)^", "+", text),
    "listing": lambda text: re.sub("(?m)^", "    12→", text),
    "search": lambda text: re.sub("(?m)^", "etc/app.conf:12:", text),
    "crlf": lambda text: text.replace("\r", "").replace("\n", "\r\n") + "\r\n",
    "json": lambda text: json.dumps({"content": f"{text}\n"}, ensure_ascii=False),
}


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_what_is_put_around_the_lines_hides_no_secret(wrapping):
    unwrapped = [form for form in forms("secret_forms.txt") if not re.match(r"[+-]|\s*\d+[→\t:]|\S+:\d+:|.*\\", form)]
    for form in map(WRAPPINGS[wrapping], unwrapped):
        masked = mask(re.sub("[«»]", "", form), ())
        assert [secret for secret in re.findall("«(.*?)»", form) if secret[:6] in masked] == [], form


@pytest.mark.parametrize("form", forms("innocent_forms.txt"))
def test_ordinary_text_stays_whole(form):
    assert mask(form, ()) == form
