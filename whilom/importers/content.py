"""The role and the text of a message as model APIs shape it.

A message can hold what someone said, tool calls, tool output, hidden reasoning and media. Only parts
known to be speech count as speech, so a kind of part invented later never becomes the user's words.
"""

import json
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Literal

from ..kg.errors import InputError

ChatRole = Literal["user", "assistant", "system", "tool"]

_SYNONYMS: dict[ChatRole, tuple[str, ...]] = {
    "user": ("user", "human", "customer", "prompter"),
    "assistant": ("assistant", "ai", "bot", "chatbot", "model", "agent", "gpt", "chatgpt"),
    "system": ("system", "developer"),
    "tool": ("tool", "function", "ipython", "observation"),
}
_ROLES = {word: role for role, words in _SYNONYMS.items() for word in words}
_SPEECH = {"text", "input_text", "output_text", "refusal", "audio_transcription"}
_CALL = re.compile(r"(\w+_)?(tool_use|call)")
_OUTPUT = re.compile(r"\w+_(result|output|response)")
_UNTYPED = ("toolUse", "toolResult", "functionCall", "functionResponse", "function_call", "function_response")
_MAX_DEPTH = 16

Part = Mapping[str, object]


def role_named(word: str) -> ChatRole | None:
    """The role that a word stands for, however it was typed: "Human", " AI ", "user:"."""
    return _ROLES.get(unicodedata.normalize("NFKC", word).strip().rstrip(".:").lower())


def role_of(message: Mapping[str, object]) -> ChatRole:
    """Who speaks. A user message that holds tool results and no words of its own is a tool message."""
    role = _stated_role(message)
    if role == "user" and not _speech(message) and any(map(_is_output, _parts(message))):
        return "tool"
    return role


def flatten(message: Mapping[str, object]) -> str:
    """The text of a message, which is "" if it holds only media or reasoning.

    A user or system message gives its own words alone. An assistant's also gives its tool calls,
    each as `[call name(arguments)]`. A tool message gives the tool's output.
    """
    role = role_of(message)
    if role == "tool":
        return _value(_first(message, "content", "parts", "output"), depth=0)
    if role == "assistant":
        return _joined([_speech(message), *map(_call, _calls(message))])
    return _speech(message)


def embedded_output(message: Mapping[str, object]) -> str:
    """The tool output that `flatten` leaves out of someone else's message."""
    if role_of(message) == "tool":
        return ""
    return _joined(_output(part, depth=0) for part in _parts(message) if _is_output(part))


def _stated_role(message: Mapping[str, object]) -> ChatRole:
    stated = message.get("role")
    if isinstance(stated, str) and (role := role_named(stated)):
        return role
    if "role" not in message:
        # Items of OpenAI's Responses API have a type in place of a role.
        if _is_output(message):
            return "tool"
        if _is_call(message) or _type(message) == "reasoning":
            return "assistant"
    problem = "A message has no role" if stated is None else f"{reprlib.repr(stated)} is not a role"
    raise InputError(f'{problem}. Use "user", "assistant", "system" or "tool"; a speaker goes in "name".')


def _type(part: Part) -> str:
    stated = part.get("type") or part.get("content_type")
    if not isinstance(stated, str):
        stated = next((key for key in _UNTYPED if part.get(key)), "text" if "text" in part else "")
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", stated).lower()


def _is_call(part: Part) -> bool:
    return bool(_CALL.fullmatch(_type(part)))


def _is_output(part: Part) -> bool:
    return bool(_OUTPUT.fullmatch(_type(part)))


def _parts(message: Part) -> list[Part]:
    content = message.get("content", message.get("parts"))
    if content is None:
        known = {"content", "parts", "tool_calls", "function_call", "refusal", "audio"}
        if "role" in message and known.isdisjoint(message):
            raise InputError(
                f'A message has no "content", only {reprlib.repr(list(message))}. Put its text in "content".'
            )
        return []
    parts: list[Part] = []
    for part in content if isinstance(content, list | tuple) else [content]:
        if isinstance(part, str):
            parts.append({"type": "text", "text": part})
        elif isinstance(part, Mapping) and (part is not content or _type(part)):
            parts.append(part)
        elif part is not None:
            raise InputError(
                f"{reprlib.repr(part)} cannot be a message's content. Give a string, or a list of parts "
                'such as {"type": "text", "text": "..."}.'
            )
    return parts


def _words(part: Part) -> str:
    if _type(part) not in _SPEECH or part.get("thought"):
        return ""
    text = part.get("text", part.get("refusal", part.get("content")))
    if isinstance(text, Mapping):  # the Assistants API wraps text with its annotations
        text = text.get("value")
    if text is not None and not isinstance(text, str):
        raise InputError(f"A text part holds {reprlib.repr(text)}. Give a string.")
    return text or ""


def _speech(message: Part) -> str:
    if "role" not in message:
        return ""
    audio = message.get("audio")
    extras = [message.get("refusal"), audio.get("transcript") if isinstance(audio, Mapping) else None]
    return _joined([*map(_words, _parts(message)), *(text for text in extras if isinstance(text, str))])


def _calls(message: Part) -> list[Part]:
    if "role" not in message:
        return [message] if _is_call(message) else []
    listed = message.get("tool_calls")
    calls = [*filter(_is_call, _parts(message)), *(listed if isinstance(listed, list | tuple) else [])]
    return [call for call in [*calls, message.get("function_call")] if isinstance(call, Mapping)]


def _call(part: Part) -> str:
    call = _unwrapped(part, "function", "custom", *_UNTYPED)
    name = _first(call, "name", "toolName") or _type(part).removesuffix("_call")
    return f"[call {_as_text(name)}({_as_text(_first(call, 'arguments', 'input', 'args', 'action'))})]"


def _output(part: Part, depth: int) -> str:
    return _value(_first(_unwrapped(part, *_UNTYPED), "content", "output", "result", "response"), depth + 1)


def _value(value: object, depth: int) -> str:
    """A tool may return anything: text, parts, or plain data that is then written as JSON."""
    if depth > _MAX_DEPTH:
        raise InputError(f"A tool result is nested more than {_MAX_DEPTH} levels deep. Pass it as a string.")
    if isinstance(value, list | tuple):
        return _joined(_value(item, depth + 1) for item in value)
    if isinstance(value, Mapping):
        if _is_output(value) and not {"content", "output", "result", *_UNTYPED}.isdisjoint(value):
            return _output(value, depth)
        if _type(value) in _SPEECH and isinstance(text := value.get("text"), str):
            return text
        if re.search("image|audio|screenshot|^(input_)?file$|^document$", _type(value)):
            return ""
    return _as_text(value)


def _unwrapped(part: Part, *keys: str) -> Part:
    return next((inner for key in keys if isinstance(inner := part.get(key), Mapping)), part)


def _first(part: Part, *keys: str) -> object:
    return next((part[key] for key in keys if part.get(key) is not None), None)


def _as_text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"A tool's data cannot be written as JSON ({error}). Pass it as a string.") from None


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(text for text in texts if text)
