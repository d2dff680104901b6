"""What a rule may consult."""

from msgspec import Struct

from ait.checks.language.instructions import Instructions
from ait.checks.project import Project
from ait.facts.conversation import Facts


class Context(Struct, frozen=True):
    """As things were just before what is being judged. A rule changes none of it."""

    facts: Facts
    instructions: Instructions
    project: Project
