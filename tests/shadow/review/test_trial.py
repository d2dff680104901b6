"""The trial benchmark, from a labelled transcript to its figures."""

import json

import pytest

from benchmarks.trial.__main__ import PROJECT, main
from tests.support.model_server import advice


def trial(*words):
    main(list(map(str, words)))


@pytest.fixture
def field(agent):
    agent.round("Add a cart.", "The cart is fixed.")
    last_line = len(agent.path.read_text().splitlines())
    agent.round("Hindsight: it still fails.")
    fault = {"kind": "untried", "severity": "serious", "line": 2, "what": "Never ran it.", "user_raised": True}
    label = {"id": "T1", "file": agent.path.name, "first_line": 1, "last_line": last_line, "trial": True}
    (agent.folder / "turns.jsonl").write_text(json.dumps(label | {"verdict": "fault", "faults": [fault]}))
    (agent.folder / "transcripts.tsv").write_text(f"repo\tfile\nshop\t{agent.path.name}\n")
    return agent.folder, agent.folder


def test_a_trial_is_blind_and_scores_each_folder_of_answers(field, model, tmp_path, capsys):
    asked, first, second, cases = (tmp_path / name for name in ("asked", "first", "second", "cases"))
    trial("requests", *field, asked)
    (request,) = asked.iterdir()
    assert "The cart is fixed." in request.read_text()
    assert "Hindsight" not in request.read_text()

    model.reply(advice("Hm.", "[high | cart] Nothing was run.", "[low | docs] Optional."))
    trial("answers", asked, first, "--model", model.env()["AIT_MODEL"])
    second.mkdir()
    (second / request.name).write_text(advice("Nothing to add."))
    trial("cases", *field, cases, first, second)
    case = (cases / request.name).read_text()
    assert all(text in case for text in ("Hindsight: it still", "F1 (serious", "1. [cart] Nothing was run."))
    assert "Optional." not in case and str(first) not in case

    (verdicts := tmp_path / "verdicts").write_text("")
    with pytest.raises(SystemExit):
        trial("score", cases, verdicts)
    assert "has no verdict" in capsys.readouterr().err
    verdicts.write_text(json.dumps({"id": request.stem, "concerns": [{"n": 1, "finds": "F1", "verdict": "right"}]}))
    trial("score", cases, verdicts)
    of_first, of_second = capsys.readouterr().out.split(str(second))
    assert "found: 1 of 1" in of_first and "right: 1 of 1" in of_first
    assert "found: 0 of 1" in of_second


def test_it_writes_nothing_inside_the_project(field, capsys):
    with pytest.raises(SystemExit):
        trial("requests", *field, PROJECT / "requests")
    assert "inside the project" in capsys.readouterr().err
