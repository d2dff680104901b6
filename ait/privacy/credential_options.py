"""Files that a command is given to log in with. It uses them, and prints nothing of what they hold."""

import re

from ait.patterns import regex

_FILE = r"""(?:"[^"\n`(]{1,300}"|'[^'\n]{1,300}'|[^\s"'`;&|<>()]{1,300})"""
# `-i` names a key only among the client's own options. After the host, it belongs to the remote command.
_OF_SSH = r"\b(?:ssh|scp|sftp|autossh|ssh-copy-id|plink)(?:(?: |\\\n)+-\w{1,9}(?: [^\s-]\S{0,200})?){0,12}?(?: |\\\n)+"
_OPTIONS = (
    r"--(?:(?:ssl-?|tls-?|client-|private-|ssh-key-|proxy-)?(?:key|cert|certificate|ca|cacert)(?:-?file)?|identity(?:-file)?"
    r"|kubeconfig|(?:env|netrc|defaults|defaults-extra|vault-pass(?:word)?|credentials?)-file|userconfig)[ =]"
    r"|-(?:keystore|CAfile) |\b(?:IdentityFile|CertificateFile|ssl(?:key|cert|rootcert)|\w{0,20}private_key_file)="
)
_VARIABLES = (
    r"KUBECONFIG|PGPASSFILE|PGSSL\w{1,9}|\w{1,30}_(?:CREDENTIALS|CREDENTIALS_FILE|CA_CERTS|CA_BUNDLE|CERT_FILE)"
)
_GIVEN = regex(
    rf"(?P<lead>{_OF_SSH}-[46AaCfNnqTtvXx]{{0,4}}i ?|\bssh-add (?:-\S{{1,30}} ){{0,3}}|{_OPTIONS}"
    rf"|\b(?P<variable>{_VARIABLES})=){_FILE}"
)


def without_credentials(script: str) -> str:
    """`script` with a harmless name in place of each such file, unless a variable carries it on to another command."""
    used = set(re.findall(r"\$\{?(\w+)", script))

    def harmless(given: re.Match[str]) -> str:
        return given[0] if given["variable"] in used else "_=_" if given["variable"] else f"{given['lead']}_"

    return _GIVEN.sub(harmless, script)
