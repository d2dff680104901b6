"""The second half of a review: the requests go to the cache or, within the caps, to the model."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from ait import models
from ait.concerns import Concern
from ait.errors import AitError
from ait.shadow.review.answer import parsing
from ait.shadow.review.answer.grounding import ground
from ait.shadow.review.preparation import PreparedReview, budget_of
from ait.shadow.review.prompt import building, sections
from ait.store import CappedError, Receipt, Review, ReviewOutcome, Store, StoreError
from ait.store.repeats import closest
from ait.text import counted, one_line


class ModelCalls:
    def __init__(self, prepared: PreparedReview, review: Review, store: Store, show: Callable[[str], None]) -> None:
        self._prepared, self._review, self._store, self._show = prepared, review, store, show
        self._receipt = Receipt()
        self._raw: list[str] = []
        """The answer under way."""
        self._parts: list[tuple[building.Request, parsing.Parsed]] = []
        self._flaw: tuple[ReviewOutcome, str] | None = None
        self.resolved: list[int] = []

    def conduct(self, choice: models.Choice) -> Review:
        """The review with its result. Whatever goes wrong is an outcome, and what arrived before it is kept."""
        self._receipt = Receipt(model=choice.label)
        try:
            for request in self._prepared.requests:
                self._read(choice, request)
        except KeyboardInterrupt:
            self._flaw = ReviewOutcome.CANCELLED, ""
        except AitError as error:
            failure = ReviewOutcome.CAPPED if isinstance(error, CappedError) else ReviewOutcome.FAILED
            self._flaw = ReviewOutcome.CUT_SHORT if self._parts else failure, one_line(str(error))
        return self._result()

    def _read(self, choice: models.Choice, request: building.Request) -> None:
        stream, heading = parsing.LiveText(), _heading(request)
        self._show(("\n\n" if self._parts else "") + heading)
        try:
            self._ask(choice, request, lambda chunk: self._show(stream.feed(chunk)))
        finally:
            self._show(stream.flush())
            if text := "".join(self._raw):
                parsed = parsing.parse(text)
                # A skill that asks for no concerns may still list earlier ones in its prose.
                concerns = parsed.concerns if parsed.opened or self._prepared.skill.concerns else ()
                self._parts.append((request, replace(parsed, concerns=ground(concerns, request.user))))
        parsed = self._parts[-1][1]
        if self._prepared.skill.verify and parsed.concerns:
            self._parts[-1] = request, self._verified(choice, request, parsed)
        self.resolved += parsed.resolved

    def _verified(self, choice: models.Choice, request: building.Request, parsed: parsing.Parsed) -> parsing.Parsed:
        """Have each concern checked once more. Only one that is refuted in so many words is dropped."""
        self._show(f"\n\n*Verifying {counted(len(parsed.concerns), 'concern')}…*")
        second = building.verification(request, list(parsed.concerns), budget_of(self._prepared.job))
        self._ask(choice, second, lambda _: None)
        verdicts: dict[Concern | None, str] = {}
        for again in parsing.parse("".join(self._raw)).concerns:
            verdicts[closest(again, parsed.concerns)] = again.verified
        judged = [replace(concern, verified=verdicts.get(concern, "")) for concern in parsed.concerns]
        refuted = [f"- {concern.body}" for concern in judged if concern.verified == "REFUTED"]
        text = "\n".join([parsed.text, "", "Refuted on a second look, and dropped:", *refuted]) if refuted else None
        kept = tuple(concern for concern in judged if concern.verified != "REFUTED")
        return replace(parsed, text=text or parsed.text, concerns=kept)

    def _ask(self, choice: models.Choice, request: building.Request, on_text: Callable[[str], None]) -> None:
        """Leave the answer in `_raw`, or as much of it as came."""
        self._raw = []

        def receive(chunk: str) -> None:
            self._raw.append(chunk)
            on_text(chunk)

        key = hashlib.sha256(ascii((choice.label, choice.api_base, request.system, request.user)).encode()).hexdigest()
        if (cached := self._store.answers.get(key)) is None:
            self._call(choice, request, receive)
        else:
            self._receipt = replace(self._receipt, cached=self._receipt.cached + 1)
            receive(cached)
        text = "".join(self._raw)
        parsed = parsing.parse(text)
        if (parsed.opened or self._prepared.skill.concerns) and not (verdict := parsed.judge())[0].complete:
            self._flaw = self._flaw or verdict
        elif cached is None:
            with suppress(StoreError):
                self._store.answers.put(key, text)

    def _call(self, choice: models.Choice, request: building.Request, on_text: Callable[[str], None]) -> None:
        spending, settings = self._store.spending, self._prepared.job.settings
        # If the store cannot count the call, the call is not made.
        call = spending.reserve(self._review, choice.label, request.tokens, settings, choice.prepaid)
        before = self._receipt = replace(self._receipt, calls=self._receipt.calls + 1)
        try:
            reply = models.stream(choice, request.system, request.user, timeout=settings.timeout, on_text=on_text)
        except models.ModelError as error:
            with suppress(StoreError):
                spending.fail(call, error.kind, error.billed)
            raise
        self._raw = [reply.text]
        sent = reply.input_tokens or request.tokens
        self._receipt = replace(
            before,
            model=one_line(choice.label if reply.model in choice.label else f"{choice.label} ({reply.model})", 200),
            input_tokens=before.input_tokens + sent,
            output_tokens=before.output_tokens + reply.output_tokens,
            cost=None if reply.cost is None else (before.cost or 0) + reply.cost,
        )
        with suppress(StoreError):
            spending.settle(call, sent, reply.output_tokens, reply.cost)
        if not reply.complete:
            raise AitError(f"{choice.label} stopped at its output limit. Review again, or choose another model.")

    def _result(self) -> Review:
        prepared, parts = self._prepared, self._parts
        read = [request for request, _ in parts]
        concerns = tuple(concern for _, parsed in parts for concern in parsed.concerns)
        well = (
            (ReviewOutcome.CONCERNS if concerns else ReviewOutcome.CLEAN)
            if prepared.skill.concerns
            else ReviewOutcome.ANSWERED
        )
        outcome, error = self._flaw or (well, "")
        if prepared.unread and outcome in (ReviewOutcome.CLEAN, ReviewOutcome.CONCERNS):
            reasons = one_line("; ".join(reason.rstrip(".") for reason in prepared.unread), 600)
            outcome, error = ReviewOutcome.PARTIAL, f"This is no all-clear, since not all was read: {reasons}."
        left_out = list(dict.fromkeys(phrase for request in read for phrase in request.left_out))
        if read and (unread := len(prepared.requests) - len(read)):
            left_out.append(f"{unread} of the diff's {len(prepared.requests)} parts")
        return replace(
            self._review,
            outcome=outcome,
            error=error,
            text="\n\n".join(_heading(request) + parsed.text for request, parsed in parts),
            concerns=concerns,
            unparsed=tuple(line for _, parsed in parts for line in parsed.unparsed),
            receipt=replace(self._receipt, read=_phrases(prepared, read), left_out=tuple(left_out)),
        )


def _heading(request: building.Request) -> str:
    return f"## Part {request.part} of {request.parts}\n\n" if request.parts > 1 else ""


def _phrases(prepared: PreparedReview, read: list[building.Request]) -> tuple[str, ...]:
    """What the model was shown, counting only the requests that it answered."""
    if not read:
        return ()
    told = [sections.turn_span(*turns) for turns in dict.fromkeys(request.turns for request in read if request.turns)]
    files = [one_line(name) for name in dict.fromkeys(name for request in read for name in request.files)]
    return (*told, *prepared.sources, *([f"the changes to {', '.join(files)}"] if files else []))
