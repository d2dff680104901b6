"""What secrets look like. These are plain strings, so that importing them compiles nothing.

Every pattern must stay linear: a repeat is either bounded, or ends the pattern, or cannot be entered twice.
"""

_B62 = "[A-Za-z0-9]"
_URLSAFE = "[A-Za-z0-9_-]"

KEY_FORMATS = {
    "Anthropic key": rf"sk-ant-{_URLSAFE}{{16,}}",
    "OpenAI key": rf"sk-(?:proj|svcacct|admin)-{_URLSAFE}{{16,}}",
    "API key": rf"sk-(?:[a-z0-9]{{1,12}}-){{0,2}}{_B62}{{16}}{_URLSAFE}*|(?:gsk_|xai-|pplx-|r8_|tvly-){_B62}{{28,}}",
    "AWS key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16,}",
    "GitHub token": rf"gh[pousr]_{_B62}{{20,}}|github_pat_\w{{20,}}",
    "GitLab token": rf"gl(?:pat|dt|rt|ptt|cbt|oas)-{_URLSAFE}{{20,}}",
    "Google key": rf"AIza{_URLSAFE}{{30,}}|GOCSPX-{_URLSAFE}{{20,}}|ya29\.[\w.-]{{20,}}",
    "Slack token": r"(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,}",
    "webhook": r"hooks\.slack\.com/\w{1,12}/[\w/]{20,}|discord(?:app)?\.com/api/webhooks/\d{1,24}/[\w-]{20,}",
    "Stripe key": rf"[sr]k_(?:live|test)_{_B62}{{16,}}|whsec_{_B62}{{24,}}",
    "npm token": rf"npm_{_B62}{{30,}}",
    "PyPI token": rf"pypi-Ag{_URLSAFE}{{30,}}",
    "Hugging Face token": rf"hf_{_B62}{{30,}}",
    "SendGrid key": rf"SG\.{_URLSAFE}{{16,32}}\.{_URLSAFE}{{16,}}",
    "Telegram token": rf"(?:bot)?\d{{8,10}}:AA{_URLSAFE}{{30,}}",
    "Vault token": rf"hv[sbr]\.{_URLSAFE}{{24,}}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    "service token": (
        r"(?:do[opr]_v1_|shp(?:at|ca|pa|ss)_|sbp_|dapi|SK|key-|rubygems_)[0-9a-f]{32,}"
        rf"|(?:dckr_pat_|lin_api_|sb_secret_|sntry[su]_|glsa_|ntn_|figd_|nfp_|sq0(?:atp|csp)-|ATATT3|PMAK-|tskey-)"
        rf"{_URLSAFE}{{22,}}"
    ),
    "JSON web token": rf"(?<![_-])eyJ{_URLSAFE}{{8,}}\.{_URLSAFE}{{8,}}\.{_URLSAFE}*",
}

# Every other word that can follow `[masked`, apart from those of `SETTINGS`.
OTHER_KINDS = ("secret", "credential", "private key", "random text", "file content")

# The start of a word, also right after an escape such as `\n` or `%20`.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

# Rows of base64, with whatever a diff, a listing or a header puts between them, and a short last row.
KEY_BODY = (
    r"(?:[^\n]{0,80}?(?:\n[^\n]{0,80}?){0,4}?[A-Za-z0-9+/=]{32,}+)+"
    r"(?:\n[ +-]{0,40}(?:[A-Za-z0-9+/=]{4}){1,8}(?=\n|$))?"
)

_ARGUMENT = r"""["']?(?P<value>[^\s"'`]{3,})"""

# Where the surroundings say that a value is secret: kind, lower-case text that must be present, pattern.
SETTINGS = (
    ("URL password", "://", r"""://[^\s:/@"'<>]{0,200}:(?!\d{1,5}/)(?P<value>[^\s/"'<>]{1,300})@[\w\[$<{]"""),
    ("bearer token", "bearer ", r"(?i)bearer (?=[\w.~+/-]{0,40}\d)(?P<value>[\w.~+/-]{12,}=*)"),
    (
        "authorization",
        "authorization",
        r"""(?i)authorization["']?: ?["']?(?:basic|bearer|token|bot|apikey) (?P<value>[\w.~+/-]{8,}=*)""",
    ),
    ("cookie", "cookie: ", r"""(?i)cookie: (?P<value>[\w.-]{1,60}=[^\n"']{8,})"""),
    ("password", "curl ", r"""curl [^\n]{0,300}?(?:-u|--user)[ =]["']?[^\s:"']{0,100}:(?P<value>[^\s"'`]{3,})"""),
    ("password", "mysql", rf"mysql[^\n|;&]{{0,200}}? -p{_ARGUMENT}"),
    ("password", "sshpass", rf"sshpass -p ?{_ARGUMENT}"),
    ("password", "login ", rf"(?:docker|podman) login [^\n|;&]{{0,200}}?(?<= )-p {_ARGUMENT}"),
    ("password", "identified by", r"(?i)identified by '(?P<value>[^'\n]{3,200})'"),
    ("password", "password '", r"(?i)(?:with|encrypted|login) password '(?P<value>[^'\n]{3,200})'"),
    ("password", "machine ", rf"machine \S{{1,200}}\s{{1,9}}login \S{{1,200}}\s{{1,9}}password {_ARGUMENT}"),
)

# Matched against lower-cased text: a name that promises a secret, something that assigns, and a value.
SECRET_WORDS = r"pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?|auth"
ASSIGNMENT = (
    rf"(?:{SECRET_WORDS})(?:[_-][a-z0-9_-]{{1,24}}+|\d{{1,3}})?"
    r"""(?:\\?["'`])?\]?"""
    r"(?P<how>(?:(?:: ?[\w\[\]&]{1,20})? {0,40}(?::=|=>|=(?!=))|:(?!:)|>|,"
    r"|\n[ +-]{0,40}value:| is(?= )|(?=[ ]))[ \t]{0,40})"
    # A quoted value ends at the latest where the next one with that quote begins, so it needs no bound.
    r"""(?=[bru]?(?P<quote>\\?["'`])(?P<quoted>(?:(?!(?P=quote))\\?.)*)|(?P<bare>[^\s"'`<,;]{1,200}))"""
)
PLACEHOLDER = (
    r"\$[{(]|\$[A-Za-z_]{2,}\d?$|#?\{.*\}$|\{\{|<.*>$|\[masked|\[.*\]$|%[sv(]|%\w+%$|[*.:x…•]+$"
    r"|~?\.{0,2}/(?:[a-z._-]+|Users)/"
)

# Words after the secret word that make the name describe a secret and not hold one, as in `TOKEN_URL`.
ABOUT_A_SECRET = (
    "ur[li]|endpoint|names?|path|file|dir|type|kind|ids?|count|limit|length|len|size|field|label|header|prefix|suffix"
    "|pattern|regex|re|format|env|var|ttl|expiry|expires|timeout|error|message|msg|hint|prompt|policy|mode|method"
    "|provider|reset|required|enabled|sock|arn|ref|version|input|placeholder|stdin|store|user|username|host|domain"
    "|helper|scopes?"
)
# Alone, `key` is usually a dictionary's and `token` a parser's. After one of these, either is a credential.
KINDS_OF_KEY = (
    "api|access|secret|private|signing|encryption|master|licen[cs]e|auth|account|client|app|service|subscription"
    "|admin|deploy|shared|hmac|jwt|refresh|bearer|bot|oauth"
)
NOT_A_VALUE = (
    "true|false|none|null|nil|undefined|string|str|bytes|text|number|boolean|bool|any|unknown|required|optional"
    "|password|secret|token|redacted|hidden|include|omit|same-origin|inherit|write|read|bearer|basic"
)
