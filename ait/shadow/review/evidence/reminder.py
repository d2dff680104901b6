"""What an agent shadow is told of the concerns so far, so that it neither repeats one nor misses that it is fixed."""

from ait.privacy.masking import mask
from ait.privacy.redaction import defuse, section
from ait.shadow.skills import passage
from ait.store import Advice


def reminder(advice: Advice) -> str:
    standing = advice.concerns + advice.handled
    lists = {
        "leads-from-automatic-checks": [concern.item() for concern in standing if concern.check],
        "open-concerns": [f"#{concern.id} {concern.item()}" for concern in standing if not concern.check],
        "concerns-that-the-developer-rejected": [concern.item() for concern in advice.rejected],
    }
    sections = [section(tag, defuse(mask("\n".join(lines)))) for tag, lines in lists.items() if lines]
    return "\n\n".join([*sections, passage("earlier")]) if sections else ""
