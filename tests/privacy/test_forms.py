"""One form on each line of the two lists. `⏎` ends a line within it, and secrets stand between `«` and `»`."""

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


@pytest.mark.parametrize("form", forms("innocent_forms.txt"))
def test_ordinary_text_stays_whole(form):
    assert mask(form, ()) == form
