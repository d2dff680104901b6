"""The only program that loads Apprise. It reads a URL and a message as JSON, and prints only why it failed.

With no message it just checks the URL.
"""

import json
import re
import sys
from contextlib import redirect_stdout


def send(url: str, title: str = "", body: str = "") -> str:
    import apprise

    service = apprise.Apprise.instantiate(url)
    if service is None:
        return "Apprise does not understand this URL."
    if not body:
        return ""
    with apprise.LogCapture() as captured:  # type: ignore[no-untyped-call]
        if apprise.Apprise(service).notify(_inert(body), _inert(title), body_format=apprise.NotifyFormat.TEXT):
            return ""
        # Its log can quote the URL, so only the status is taken from it.
        status = re.search(r"error=(\d{3})\b", captured.getvalue())
    return f"the service answered with status {status[1]}." if status else "the service was not reached, or refused it."


def _inert(text: str) -> str:
    """Even in plain text, chat services act on a mention, and on a link with a label. An unseen space spoils those."""
    text = re.sub(r"(?i)[@!](?=everyone|here|channel|all\b|room|subteam)|(?<!\w)@(?=[\w&])", "\\g<0>\u200b", text)
    return re.sub(r"://(?=[^|\s]*\s*\|[^\n]*>)", ":\u200b//", text)


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        failure = send(**json.load(sys.stdin))
    print(failure)
    sys.exit(bool(failure))
