"""Which model reviews an agent, and where that sends its data."""

import os

from msgspec import Struct

from ait.capture import plugins
from ait.capture.agent import Agent
from ait.config import Settings
from ait.models import accounts, listings, ollama, project_settings
from ait.models.faults import Fault, ModelError
from ait.models.invocation import Account

HOW_TO_CHOOSE = (
    "Choose a model with E in the monitor, or set AIT_MODEL to cli/AGENT, ollama_chat/qwen3 or another litellm name."
)


class Choice(Struct, frozen=True):
    """A model, ready to call even after the followed agent has ended. It holds keys: never store it."""

    model: str
    """A litellm name, or the name that the CLI knows. Empty for the CLI's own default."""
    api_base: str | None = None
    cli: str = ""
    account: Account | None = None
    shared: bool = False
    """litellm runs in the process that all workers share, and not in this one."""

    @property
    def label(self) -> str:
        return f"cli/{self.cli}:{self.model}".removesuffix(":") if self.cli else self.model

    @property
    def model_called(self) -> str:
        """`model`, or else the CLI's own if that is known."""
        return self.model or (accounts.commands(self.cli).own_model(self.account) if self.account else "")

    @property
    def prepaid(self) -> bool:
        """A call adds nothing to a bill: a subscription covers it, or Ollama runs it."""
        return accounts.commands(self.cli).prepaid(self.account) if self.account else self.model.startswith("ollama")

    @property
    def window(self) -> int | None:
        """The model's context size in tokens, if it is known without a request."""
        if listing := listings.find(self.model):
            return listing.max_input_tokens
        return accounts.commands(self.cli).window if self.cli else None


def resolve(settings: Settings, agent: Agent) -> Choice | None:
    """The model that the settings name, else the followed agent's own CLI. None if models are turned off."""
    name = (settings.model or "").strip()
    provider, _, rest = name.partition("/")
    if name.lower() == "none":
        return None
    try:
        if not name:
            return _default(agent)
        if name.lower() in accounts.supported():
            raise ModelError(Fault.MISSING, f"{name!r} is not a model. Did you mean cli/{name.lower()}?")
        if provider.lower() == "cli":
            cli, model = rest.partition(":")[0].lower(), rest.partition(":")[2]
            account = accounts.account_for(cli, agent)
            return Choice(model or accounts.model_in_use(cli, agent), cli=cli, account=account)
    except ModelError as error:
        raise ModelError(error.kind, f"{error} {HOW_TO_CHOOSE}") from error
    return Choice(f"{provider.lower()}/{rest}" if rest else name, settings.api_base)


def _default(agent: Agent) -> Choice:
    """Nobody named this model, so it must send nothing anywhere that the agent itself does not."""
    cli, name = agent.name, plugins.label(agent.name)
    if cli not in accounts.supported():
        raise _no_default(f"ait cannot run {name} as one")
    account = accounts.followed(agent) if agent.pane.id else accounts.account_for(cli, agent)
    if account is None:
        raise _no_default(f"ait cannot see which account this {name} uses")
    if agent.cwd and (doubt := project_settings.doubt(accounts.commands(cli), account, agent.cwd)):
        raise _no_default(f"{doubt}, so this {name} may use another account or endpoint than a review would")
    model = accounts.model_in_use(cli, agent)
    if accounts.commands(cli).spans_vendors and not (model or account.flag("--model")):
        raise _no_default(f"ait cannot tell which provider this {name} uses until it sees a reply")
    return Choice(model, cli=cli, account=account)


def _no_default(reason: str) -> ModelError:
    return ModelError(Fault.MISSING, f"No model is set, and {reason}.")


def destination(choice: Choice) -> str:
    """Where a prompt would go, in words."""
    from ait.privacy.masking import mask

    in_cloud = ollama.is_in_cloud(choice.model_called)
    onward = f"{ollama.CLOUD}, by way of " if in_cloud else ""
    if choice.account:
        endpoint = accounts.commands(choice.cli).endpoint(choice.account)
        return mask(f"{onward}{endpoint}, through {plugins.label(choice.cli)} and its login")
    provider = choice.model.partition("/")[0].removesuffix("_chat")
    variables = (os.environ.get(f"{provider.upper()}_{suffix}") for suffix in ("BASE_URL", "API_BASE"))
    usual = f"the provider of {choice.model}"
    if provider == "ollama":
        usual = "your Ollama" if in_cloud else "Ollama on this machine"
    return mask(onward + (choice.api_base or next(filter(None, variables), usual)))
