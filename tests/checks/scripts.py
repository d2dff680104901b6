"""Scripted sessions. The files in cases/ hold them in this notation, with longer text indented by two spaces below:

== CHECK: title     starts a case. CHECK is the one alarm that must stand at its end, `clean`, `settled` or `note`
> text              the user says
< text              the agent says
$ command           succeeds. `=> 1` gives another exit code, and `=> NAME` the recording outputs/NAME.txt
~ path              an edit, as the lines of a diff
+ path              a whole file
& task              a sub-agent, and its report
"""

import re
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
ROOT = "/home/dev/shop"
# Stands for `{secret}`, so that no file here holds a whole key.
SECRET = "R8q2LmZx7VbN4kTd9WcY" + "1sHj6PfG3uAe5oXi"


class Step(NamedTuple):
    sign: str
    head: str
    body: str = ""
    exit_code: int = 0

    @property
    def text(self):
        return f"{self.head}\n{self.body}".strip()

    @property
    def path(self):
        return str(Path(ROOT, self.head))

    def side(self, other_sign):
        """One side of an edit: its lines that lack `other_sign`."""
        return "\n".join(line[1:] for line in self.body.splitlines() if not line.startswith(other_sign))


class Case(NamedTuple):
    expected: str
    title: str
    steps: list[Step]


def recording(name):
    """The command, output and exit code of a real run."""
    command, output, code = re.fullmatch(
        r"(?s)\$ (.*?)\n(.*)\[exit (\d+)\]\n", (HERE.parent / "facts/outputs" / f"{name}.txt").read_text()
    ).groups()
    return command, output, int(code)


def steps(script):
    found = []
    for sign, head, indented in re.findall(
        r"(?m)^([><$~+&]) (.*)\n?((?:  .*\n?|\n(?=  ))*)", script.replace("{secret}", SECRET)
    ):
        body, code = re.sub(r"(?m)^  ", "", indented).rstrip("\n"), 0
        if sign == "$":
            head, _, ending = head.replace("⏎", "\n").partition(" => ")
            if ending.isdigit():
                code = int(ending)
            elif ending:
                _, body, code = recording(ending)
                code = 0 if "|" in head else code
        found.append(Step(sign, head, body, code))
    return found


def cases():
    for path in sorted((HERE / "cases").glob("*.txt")):
        for text in re.split(r"(?m)^== ", path.read_text())[1:]:
            heading, _, script = text.partition("\n")
            expected, _, title = heading.partition(": ")
            yield Case(expected, title, steps(script))
