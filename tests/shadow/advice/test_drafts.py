import re

import pytest
import yaml

from ait.capture.agent import Agent
from ait.capture.panes.listing import Pane
from ait.concerns import Concern, Priority
from ait.errors import AitError
from ait.shadow.advice.drafts import spin_off

CONCERN = Concern(Priority.HIGH, "Cart total/../x", "Rounds\nwrongly.", "round(x)", disposition="follow-up")
ITEM = '- [high | Cart total/../x] Rounds wrongly. Evidence: "round(x)". Disposition: follow-up.'


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop/aitasks/t130").mkdir(parents=True)
    (tmp_path / "shop/aitasks/t130_cart.md").write_bytes(b"\xef\xbb\xbf---\r\nanchor: 12_3\r\n---\r\n# Cart\r\n")
    (tmp_path / "shop/aitasks/t130/t130_2_total.md").write_text("---\npriority: low\n---\n# Total\n")
    return tmp_path / "shop"


@pytest.mark.parametrize(("task", "anchor"), [("130", "12_3"), ("130_2", "130")])
def test_a_draft_in_the_aitasks_format(project, task, anchor):
    (path,) = spin_off(
        Agent("run", "claude", str(project), pane=Pane("%1", 0, window_name=f"agent-pick-{task}")), [CONCERN]
    )
    assert re.fullmatch(
        r"aitasks/new/draft_\d{8}_\d{4}_shadow_cart_totalx_[0-9a-f]{8}_1\.md", str(path.relative_to(project))
    )
    _, header, body = path.read_text().split("---\n")
    fields = yaml.load(header, yaml.BaseLoader)
    assert (
        " ".join(fields)
        == "priority effort depends issue_type status labels draft anchor followup_kind created_at updated_at"
    )
    assert (fields["priority"], fields["labels"], fields["anchor"]) == ("high", ["shadow-concern"], anchor)
    assert body.endswith(f"task t{task}.\n\n{ITEM}\n")


def test_names_are_short_and_distinct(project):
    concerns = [Concern(Priority.LOW, region, "B.") for region in ("x" * 200, "x" * 200, "日本語")]
    names = [
        path.stem[len("draft_20270101_1200_") :] for path in spin_off(Agent("run", "claude", str(project)), concerns)
    ]
    assert (len(set(names)), max(map(len, names)), names[2][:15]) == (3, 60, "shadow_concern_")


def test_elsewhere_it_is_plain_markdown_outside_the_agents_folder(agent, home):
    (path,) = spin_off(agent.observed(), [CONCERN])
    assert (path.parent, list(agent.cwd.iterdir())) == (home / ".local/state/ait/drafts", [])
    assert path.read_text().startswith("# Rounds wrongly.\n") and ITEM in path.read_text()


def test_a_link_cannot_send_a_draft_out_of_the_project(project, home):
    (project / "aitasks/new").symlink_to(home)
    with pytest.raises(AitError, match="leads outside"):
        spin_off(Agent("run", "claude", str(project)), [CONCERN])
