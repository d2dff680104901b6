"""The model gateway: anything that litellm reaches, or an agent's CLI run headless with no tools."""

from ait.models.catalogue import Option, catalogue
from ait.models.choice import Choice, destination, resolve
from ait.models.faults import Fault, ModelError
from ait.models.gateway import Answer, stream

__all__ = ["Answer", "Choice", "Fault", "ModelError", "Option", "catalogue", "destination", "resolve", "stream"]
