"""A conversation with a model, in terms that suit every provider."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, TypeAlias

from toolrig import Image, JsonObject

Flaw: TypeAlias = Literal["cut", "refused"]


@dataclass(frozen=True, slots=True)
class Offer:
    name: str
    description: str
    schema: JsonObject


@dataclass(frozen=True, slots=True)
class Request:
    """A tool call that the model asks for. `arguments` is None if they were not a JSON object."""

    id: str
    name: str
    arguments: JsonObject | None


@dataclass(frozen=True, slots=True)
class Response:
    request_id: str
    text: str
    failed: bool
    images: Sequence[Image] = ()


@dataclass(frozen=True, slots=True)
class Turn:
    text: str
    requests: Sequence[Request]
    # 0 if the endpoint does not count them.
    tokens: int
    flaw: Flaw | None


class Conversation(ABC):
    """The messages so far, in one provider's format."""

    own_url: ClassVar[str]
    path: ClassVar[str]
    key_variable: ClassVar[str]
    sdk: ClassVar[str]
    # Fields that some endpoints refuse, each with a word that such a refusal has. At most one is given up.
    optional_fields: ClassVar[Mapping[str, str]]

    def __init__(self, model: str, max_reply_tokens: int, system: str, offers: Sequence[Offer]) -> None:
        self.model = model
        self.max_reply_tokens = max_reply_tokens
        self.system = system
        self.offers = offers
        self.messages: list[JsonObject] = []
        self._refused_field: str | None = None

    def say(self, text: str) -> None:
        self.messages.append({"role": "user", "content": text})

    def body(self) -> JsonObject:
        """The next request."""
        return {name: value for name, value in self.fields().items() if name != self._refused_field}

    def adapted_to(self, refusal: str) -> "Conversation | None":
        """This conversation in a form that avoids what the endpoint complains of, or None if there is no such form."""
        if self._refused_field is None:
            for name, word in self.optional_fields.items():
                if word in refusal.lower():
                    self._refused_field = name
                    return self
        return None

    def withdraw_images(self) -> bool:
        """For a model that may take only text. False if there is none to withdraw."""
        return False

    @staticmethod
    @abstractmethod
    def headers(key: str) -> dict[str, str]: ...

    @abstractmethod
    def fields(self) -> JsonObject:
        """All fields of the next request, the optional ones too."""

    @abstractmethod
    def hear(self, reply: Any) -> Turn:
        """Add the model's reply. One of another shape raises a LookupError, TypeError, ValueError or AttributeError."""

    @abstractmethod
    def respond(self, responses: Sequence[Response]) -> None:
        """Answer all the requests of the last turn."""


def text_of(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, not {type(value).__name__}")
    return value
