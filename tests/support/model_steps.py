"""What a scripted model does. A reply is a list of these steps, played in order."""

from dataclasses import dataclass


@dataclass
class Say:
    """Stream reply text word by word, spread over `seconds`."""

    text: str
    seconds: float = 0


@dataclass
class Think:
    """Stream reasoning for `seconds`."""

    text: str
    seconds: float = 0


@dataclass
class Call:
    """Call a tool. Arguments are a dict, or a string for a free-form tool."""

    name: str
    arguments: dict | str


@dataclass
class Fail:
    """Answer with an HTTP error. The default message for 401 repeats the key, as real servers do."""

    status: int
    message: str = ""
    retry_after: str = ""


class Html:
    """Answer with a web page and status 200, as a captive portal does."""


class Hang:
    """Send nothing more until `ModelServer.release()`, or until the client leaves."""


class Drip:
    """Keep the stream alive for ever with one more word every 50 ms."""


class Cut:
    """Close the connection in mid-stream."""


class Limit:
    """End the reply as one that ran into the output limit."""


OVERFLOW = Fail(400, "This model's maximum context length is 8192 tokens: prompt is too long.")
