"""How surely the name of a variable, a setting or a flag says that it holds a secret."""

import re
from enum import IntEnum
from functools import lru_cache

from ait.patterns import word_set


class Promise(IntEnum):
    NONE = 0
    WEAK = 1
    """An everyday word of programming, such as `key`. Only a value that looks random is a secret."""
    LIKELY = 2
    """Such as `acme_key`. Any value is a secret, unless it is plain words."""
    STRONG = 3
    """Any value is a secret."""


SIGNS = (
    r"p(?:a(?:ss|t)|w|s[wk]|epper|in)|s(?:e(?:cret|ed|ss)|alt|ig)|c(?:red|ookie)"
    r"|token|key|auth|dsn|mnemonic|webhook|jwt|bearer"
)
"""Every name with a promise holds one of these."""

_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "passwort", "secret", "requirepass", "masterauth", "psk")
_SHORT_FORMS = word_set("pass pwd pw pswd psw")
_LIKELY = word_set("credential credentials creds salt pepper mnemonic jwt")
_WEAK = word_set("auth authorization sig signature pat dsn seed cookie session sessionid webhook")
_OWNERS = word_set("""
    db database pg sql mysql postgres redis mongo rabbit rabbitmq smtp mail email imap ftp sftp ssh ldap vpn wifi proxy
    admin root bind control user sudo become vault master store keystore truststore key api app auth login my default
""")
_KINDS_OF_KEY = word_set("""
    api access secret private priv signing sign encryption encrypt decryption crypto cipher aes master license licence
    auth account client app application service subscription admin deploy shared hmac jwt refresh bearer bot oauth ssh
    consumer server write ingest integration webhook security personal vault unseal recovery gpg pgp tls ssl
    aws azure gcp google github gh gitlab slack stripe twilio sendgrid mailgun datadog dd openai anthropic gemini npm
    pypi hf discord telegram cloudflare heroku sentry algolia newrelic pagerduty supabase firebase
""")
_ORDINARY_KINDS = word_set("""
    public pub publishable cache sort primary foreign partition hash range row column query storage map dict lookup
    group index idempotency translation i18n message meta config setting object hot short shortcut unique item field
    context routing state next prev previous current last first start end eof eos bos pad unk sep cls mask stop page
    cancel cancellation continuation design color theme max min num total input output per by open close left right
    new this peek lookahead expected special keyword operator name type string number comment word text lex lexer
    parser syntax style search mutation
""")
_ABOUT_A_SECRET = word_set("""
    url uri endpoint name names path file files filename dir type types kind id ids count limit length len size field
    label header prefix suffix pattern regex re format env var ttl expiry expires expiration timeout error errors
    message msg hint prompt policy mode method provider reset required enabled sock arn ref version input placeholder
    stdin store user username host port domain helper scope scopes title description strength rounds algorithm command
    cmd usage budget at location source strategy status manager encoder class uuid
""")
_VARIANTS = word_set("""
    prod production staging stage dev development test live local old new value val base b hex plain plaintext raw text
    string str hash default primary secondary admin root confirm confirmation again data key
""")
_NOT_HOLDING = word_set("""
    show hide has is use uses invalid wrong incorrect forgot missing no require requires enter toggle change reset
    existing allow enable need needs ask skip err error label generate validate check
""")


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def describes(name: str) -> bool:
    """Whether it ends in a word such as `name` or `path`."""
    return any(word in _ABOUT_A_SECRET or word == "model" for word in words_of(name)[-1:])


@lru_cache(maxsize=2048)
def promise(name: str) -> Promise:
    words = words_of(name)
    most = Promise.STRONG
    for index in reversed(range(len(words))):
        if found := _of_word(words[index], words[index - 1] if index else "", name):
            denied = not _NOT_HOLDING.isdisjoint(words[max(0, index - 2) : index])
            if words[index] in ("key", "token") and not _VARIANTS.issuperset(words[index + 1 :]):
                most = min(most, Promise.STRONG if name.isupper() else Promise.LIKELY)
            return min(found, Promise.WEAK if denied else most)
        if words[index] in _ABOUT_A_SECRET:
            break
        if words[index] not in _VARIANTS and "_" not in name:  # `db_password_eu` holds one; `passwordMeter` does not.
            most = Promise.WEAK
    return Promise.NONE


def _of_word(word: str, before: str, name: str) -> Promise:
    if word.endswith(_PASSWORDS) or word.endswith(("passwords", "secrete")):
        return Promise.STRONG
    if found := re.fullmatch(r"(.*?)(key|token)(s?)", word):
        kind, noun, plural = found[1] or before, found[2], found[3]
        if kind in _KINDS_OF_KEY or kind.endswith(("api", "access", "secret")):
            return Promise.LIKELY if plural else Promise.STRONG
        if kind in _ORDINARY_KINDS or plural or (found[1] and noun == "key"):
            return Promise.WEAK if noun == "token" or kind == "pass" else Promise.NONE
        if noun == "token":
            return Promise.STRONG if kind else Promise.LIKELY
        return Promise.LIKELY if kind or name.isupper() else Promise.WEAK
    if (found := re.fullmatch(r"(.*?)(?:pass|pwd|pw)", word)) and (word in _SHORT_FORMS or found[1] in _OWNERS):
        if name == "PWD":
            return Promise.NONE
        owned = (found[1] or before) in _OWNERS or (before and name.isupper())
        return Promise.STRONG if owned or (name != "PASS" and not before) else Promise.LIKELY
    if word == "secrets" or word in _LIKELY or word in _SHORT_FORMS or (word == "pat" and before):
        return Promise.LIKELY
    if word == "pin" and before in _OWNERS | {"card", "sim", "hsm", "security"}:
        return Promise.STRONG
    if (word == "auth" and before and (name.isupper() or before in _OWNERS | {"basic"})) or word == "bearer":
        return Promise.LIKELY
    return Promise.WEAK if word in _WEAK else Promise.NONE
