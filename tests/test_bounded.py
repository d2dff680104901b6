import subprocess
import sys

from ait.bounded import digest, remember


def test_the_key_that_was_set_longest_ago_is_forgotten():
    mapping = {}
    for value, key in enumerate("abac"):
        remember(mapping, key, value, limit=2)
    assert list(mapping.items()) == [("a", 2), ("c", 3)]


def test_a_digest_is_the_same_in_another_process():
    code = "from ait.bounded import digest; print(digest('a', 1, (b'x', None)))"
    assert int(subprocess.check_output([sys.executable, "-c", code])) == digest("a", 1, (b"x", None))


def test_different_parts_have_different_digests_of_53_bits():
    cases = [("ab", "c"), ("a", "bc"), ("abc",), (1,), ("1",), (), ("\udcff",), ("\udcfe",), (1 << 70,)]
    digests = {digest(*parts) for parts in cases}
    assert len(digests) == len(cases)
    assert all(0 <= number < 1 << 53 for number in digests)
