"""`ait review`"""

import hashlib
import os
import signal
import sys
from contextlib import suppress
from itertools import islice

import click
from msgspec import structs

from ait import config, models
from ait.capture.agent import Agent
from ait.capture.transcript import reading
from ait.capture.transcript.events import Start
from ait.cli.options import chosen_tmux, json_option, pane_option, print_json, socket_option
from ait.errors import AitError
from ait.shadow.advice import history
from ait.shadow.review.job import ASKED, Job
from ait.shadow.review.messages import Delta, Message, Notice, Started
from ait.shadow.review.preparation import PreparedReview, prepare
from ait.shadow.review.reviewer import Reviewer
from ait.store import ReviewOutcome, Store, StoreError
from ait.text import counted, one_line


@click.command("review")
@pane_option
@click.option("--transcript", "file", type=click.Path(), metavar="FILE", help="Review a transcript file, not a pane.")
@click.option("--skill", metavar="NAME", help="One of `ait skills`. Default: what the situation suggests.")
@click.option("--persona", metavar="NAME", help="The reviewer's voice, from `ait skills`.")
@click.option(
    "--model", metavar="NAME", help="A litellm name, cli/AGENT[:MODEL] or none. Default: the agent's own CLI."
)
@click.option("--task", metavar="ID", help="The aitasks task. Default: from the window's name or the branch.")
@click.option("--ask", metavar="QUESTION", help="Ask about the agent's work, or about the recent advice.")
@click.option("--dry-run", is_flag=True, help="Print exactly what would be sent, and call nothing.")
@json_option
@socket_option
def command(
    pane: str | None,
    file: str | None,
    skill: str | None,
    persona: str | None,
    model: str | None,
    task: str | None,
    ask: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Review an agent or a transcript once. In a shadow's pane or an agent's own, it means that agent.

    The exit code is 0 when a model read all the work and its whole answer was understood, with or without concerns.
    Otherwise it is 2.
    """
    if ask is not None and not one_line(ask):
        raise AitError("The question is empty. Put it in quotes after --ask.")
    agent = _agent(config.load(), pane, file, task)
    settings = config.load(model=model, persona=persona)  # Only now, since the environment may have been the agent's.
    if model:
        models.resolve(settings, agent)  # A mistyped name is an error, not a review without a model.
    job = Job(agent, settings, ASKED, skill, ask or "", task).with_model()
    store = Store()
    prepared = prepare(store, job)
    if dry_run:
        _show_requests(prepared, as_json)
        return
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    streamed: list[str] = []
    review = Reviewer(store).conduct(prepared, lambda message: _show(message, None if as_json else streamed))
    try:
        standing = store.advice(review.key).concerns
    except StoreError:
        standing = (*prepared.findings, *review.concerns)
    if as_json:
        fields = structs.asdict(review) | {"concerns": standing, "raised": [c.id for c in review.concerns]}
        print_json({name: value for name, value in fields.items() if name not in ("key", "mark")})
    else:
        # Some of the text is known only at the end, such as what a second pass refuted.
        shown = {line.strip() for line in "".join(streamed).splitlines()}
        late = "\n".join(line for line in review.text.splitlines() if line.strip() not in shown).strip()
        ending = history.result(structs.replace(review, error=""), standing)  # An error goes to stderr only.
        click.echo("\n\n".join([*([""] if streamed else []), *filter(None, (late, ending))]))
    if not review.outcome.complete or review.outcome is ReviewOutcome.PARTIAL:
        raise AitError("The review was cancelled." if review.outcome is ReviewOutcome.CANCELLED else review.error)


def _agent(settings: config.Settings, pane: str | None, file: str | None, task: str | None) -> Agent:
    if pane is not None and file is not None:
        raise AitError("Give --pane or --transcript, but not both.")
    if file is not None:
        return _recorded(file, task)
    from ait.capture.tracking import survey
    from ait.shadow.pane import caller

    tmux = chosen_tmux()
    try:
        meant = caller.pane_meant(tmux, settings) if pane is None else (pane, "")
    except AitError as error:
        raise AitError(f"Say what to review, with --pane ID or --transcript FILE. {error}") from error
    agent = caller.awaiting_review(survey.look_at(tmux, settings, *meant))
    caller.leave_agent_environment(agent)
    return agent


def _recorded(file: str, task: str | None) -> Agent:
    session = reading.open_file(file)
    opening = islice(reading.events(session), 50)
    cwd = next((event.cwd for event in opening if isinstance(event, Start) and os.path.isabs(event.cwd)), "")
    if task and not os.path.isdir(cwd):
        cwd = os.getcwd()
    key = hashlib.sha256(os.fsencode(os.path.realpath(file))).hexdigest()[:16]
    return Agent(f"file/{key}/{one_line(session.id, 80)}", session.agent, cwd, session)


def _show(message: Message, streamed: list[str] | None) -> None:
    if isinstance(message, Notice):
        click.echo(f"ait: {message.text}", err=True)
    elif isinstance(message, Delta) and streamed is not None:
        streamed.append(message.text)
        with suppress(OSError):  # A pager that quits is no reason to lose the answer.
            click.echo(message.text, nl=False)
    elif isinstance(message, Started) and sys.stderr.isatty():
        click.echo(f"Reviewing with the skill {message.review.skill}. Ctrl-C cancels.", err=True)


def _show_requests(prepared: PreparedReview, as_json: bool) -> None:
    """Only the requests go to stdout, so that it is what a model would get."""
    job = prepared.job
    for problem in prepared.problems:
        click.echo(f"ait: {problem}", err=True)
    if as_json:
        print_json(
            {"model": job.choice and job.choice.label, "skill": prepared.skill.name, "requests": prepared.requests}
        )
        return
    for request in prepared.requests:
        part = f", part {request.part} of {request.parts}" if request.parts > 1 else ""
        for role, text in (("system", request.system), ("user", request.user)):
            click.echo(f"--- {role}{part} ---", err=True)
            click.echo(text + "\n")
    size = f"{counted(len(prepared.requests), 'request')}, {sum(r.tokens for r in prepared.requests):,} tokens"
    second_pass = ", and again with any concerns to verify" if prepared.skill.verify else ""
    fate = f"It would go to {job.choice.label}{second_pass}." if job.choice else job.no_model
    click.echo(one_line(f"Nothing was sent ({size}). {fate}"), err=True)
