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
    "GitLab token": rf"(?:gl(?:pat|dt|rt|ptt|cbt|oas|soat|imt|agent|ft)-|GR1348941){_URLSAFE}{{20,}}",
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
    "1Password key": r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}",
    "Discord token": rf"[MNO]{_URLSAFE}{{23,27}}\.{_URLSAFE}{{6}}\.{_URLSAFE}{{27,}}",
    "Mailchimp key": r"[0-9a-f]{32}-us\d{1,2}\b",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{40,}",
    "service token": (
        r"(?:do[opr]_v1_|shp(?:at|ca|pa|ss)_|sbp_|dapi|SK|key-|rubygems_)[0-9a-f]{32,}"
        rf"|(?:dckr_pat_|lin_api_|sb_secret_|sntry[su]_|glsa_|ntn_|figd_|nfp_|sq0(?:atp|csp)-|ATATT3|PMAK-|tskey-"
        r"|api_org_|sgp_|ops_eyJ|glc_|pscale_\w{2,5}_|dp\.(?:pt|st"
        r"|ct|sa)\.|pul-|fo1_|nvapi-|p8e-|s-s4t2(?:ud|af)-|ABSK)"
        rf"{_URLSAFE}{{22,}}"
    ),
    "JSON web token": rf"(?<![_-])eyJ{_URLSAFE}{{8,}}\.{_URLSAFE}{{8,}}\.{_URLSAFE}*",
}

# Every other word that can follow `[masked`, apart from those of `places`.
OTHER_KINDS = ("secret", "credential", "private key", "random text", "file content")

# The start of a word, also right after an escape such as `\n` or `%20`.
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"

# Rows of base64, with whatever a diff, a listing or a header puts between them, and a short last row.
KEY_BODY = (
    r"(?:[^\n]{0,80}?(?:\n[^\n]{0,80}?){0,4}?[A-Za-z0-9+/=]{32,}+)+"
    r"(?:\n[ +-]{0,40}(?:[A-Za-z0-9+/=]{4}){1,8}(?=\n|$))?"
)
