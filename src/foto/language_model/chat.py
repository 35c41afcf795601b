"""A server that speaks OpenAI's chat protocol. Nothing is sent unannounced or unmasked, and no request twice."""

import hashlib
import ipaddress
import json
import os
import re
import sqlite3
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlsplit

import msgspec

from foto.errors import InputError, quoted, require_whole
from foto.files import REPLIES, cache_folder
from foto.progress import Progress
from foto.text import counted, one_line
from foto.words.contacts import in_words, mask_contacts

KEY_VARIABLE = "FOTO_LLM_KEY"
RETRIES, LONGEST_PASSAGE, REPLY_TOKENS = 3, 400, 2000
MOST_FAILURES = 3
"""In a row. Then the server is taken to be down."""
Reply = TypeVar("Reply", bound=msgspec.Struct)


def _to_terminal(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class Request(NamedTuple):
    about: Mapping[str, str]
    passages: Sequence[str]


@dataclass(frozen=True)
class LanguageModel:
    """Such as llama.cpp, Ollama or vLLM. A key is taken from $FOTO_LLM_KEY, and from nowhere else."""

    url: str
    model: str | None = None
    """By default, the only one that the server has."""
    _: KW_ONLY
    calls: int = 200
    """The most requests for one job."""
    timeout: float = 120
    keep_contacts: bool = False
    announce: Callable[[str], object] = _to_terminal
    """Is told what will go where, before it does."""

    def __post_init__(self) -> None:
        require_whole("The number of requests", self.calls, 1, 100_000)
        try:
            address = urlsplit(self.url)
            sound = address.scheme in ("http", "https") and address.hostname and address.port != 0
        except ValueError:
            sound = False
        if not sound:
            raise InputError("A language model is named by its server's address, such as http://localhost:8080/v1.")

    @property
    def _host(self) -> str:
        """Without a password that the address may hold."""
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def _is_local(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(urlsplit(self.url).hostname or "").is_loopback
        return urlsplit(self.url).hostname == "localhost"

    @cached_property
    def _client(self) -> Any:
        try:
            import openai
        except ImportError:
            raise InputError("A language model needs one more package: pip install 'foto-topics[llm]'") from None
        url = self.url.rstrip("/").removesuffix("/chat/completions")
        return openai.OpenAI(
            base_url=url if urlsplit(url).path else f"{url}/v1",
            # The library would send this server the key and the ids that are meant for OpenAI's.
            api_key=os.environ.get(KEY_VARIABLE) or "none",
            default_headers={"OpenAI-Organization": openai.Omit(), "OpenAI-Project": openai.Omit()},  # type: ignore[dict-item]
            timeout=self.timeout,
            max_retries=RETRIES,
            # Neither a proxy nor a redirect may take texts elsewhere than was announced.
            http_client=openai.DefaultHttpxClient(trust_env=not self._is_local, follow_redirects=False),
        )

    @cached_property
    def name(self) -> str:
        """Asking for it also checks the address, with no text sent."""
        client = self._client
        if self.model:
            return self.model
        with self._failures():
            names = [str(own.id) for own in client.models.list().data]
        if len(names) != 1:
            raise InputError(f"Choose a model with --llm-model. {self._host} has {quoted(names) or 'none'}.")
        return names[0]

    @contextmanager
    def _failures(self) -> Iterator[None]:
        import openai

        try:
            yield
        except openai.APITimeoutError as error:
            raise InputError(f"{self._host} did not answer within {self.timeout:g} seconds.") from error
        except openai.APIConnectionError as error:
            raise InputError(f"Cannot reach a language model at {self._host}.") from error
        except openai.APIStatusError as error:
            remedy = f" Put its key in ${KEY_VARIABLE}." * (error.status_code in (401, 403))
            raise InputError(
                f"{self._host} answered {error.status_code}: {one_line(error.message, 200)}{remedy}"
            ) from error
        except (openai.OpenAIError, ValueError, AttributeError, TypeError, IndexError) as error:
            raise InputError(f"{self._host} does not answer in OpenAI's chat protocol.") from error

    def ask(
        self, job: str, instruction: str, requests: Sequence[Request], form: type[Reply], progress: Progress
    ) -> list[Reply | None]:
        """A reply to each request; None for one that was not made, failed, or is not of that form."""
        messages, masked = zip(*map(self._message, requests), strict=True) if requests else ((), ())
        keys = [hashlib.sha256(repr((self.url, self.name, instruction, own)).encode()).digest() for own in messages]
        with closing(_opened_cache()) as cache:
            replies = [
                _parsed(next(cache.execute("SELECT reply FROM replies WHERE key = ?", [k]), [""])[0], form)
                for k in keys
            ]
            missing = [i for i, reply in enumerate(replies) if reply is None][: self.calls]
            if missing:
                self._announce(job, [requests[i] for i in missing], sum((masked[i] for i in missing), Counter[str]()))
            failures = 0
            for done, i in enumerate(missing):
                progress("Asking the language model", done, len(missing))
                try:
                    replies[i], failures = _parsed(self._completion(instruction, messages[i], form), form), 0
                except InputError:
                    if (failures := failures + 1) == MOST_FAILURES or failures == len(missing):
                        raise
                if replies[i] is not None:
                    with cache:
                        cache.execute(
                            "INSERT OR REPLACE INTO replies VALUES (?, ?)",
                            [keys[i], msgspec.json.encode(replies[i]).decode()],
                        )
        return replies

    def _message(self, request: Request) -> tuple[str, Counter[str]]:
        """As JSON, so that no text can pass for an instruction's end. A contact is masked before its text is cut."""
        texts = [*request.about.values(), *request.passages]
        texts, masked = (texts, Counter[str]()) if self.keep_contacts else mask_contacts(texts)
        passages = [one_line(text, LONGEST_PASSAGE) for text in texts[len(request.about) :]]
        return json.dumps(
            {**dict(zip(request.about, texts, strict=False)), "passages": passages}, ensure_ascii=False
        ), masked

    def _announce(self, job: str, requests: Sequence[Request], masked: Counter[str]) -> None:
        where = "on this machine" if self._is_local else "another machine"
        where += ", without encryption" * (not self._is_local and urlsplit(self.url).scheme == "http")
        contacts = "are not masked" if self.keep_contacts else f"are masked ({in_words(masked) or 'none found'})"
        passages = counted(sum(len(request.passages) for request in requests), "passage")
        self.announce(
            one_line(
                f"To {job}, foto now sends {passages} of your texts and the aspects' words to {self._host} ({where}), "
                f"in {counted(len(requests), 'request')}. Contact details {contacts}; people's names are not."
            )
        )

    def _completion(self, instruction: str, message: str, form: type[Reply]) -> str:
        schema = msgspec.json.schema_components([form])[1][form.__name__] | {"additionalProperties": False}
        with self._failures():
            completion = self._client.chat.completions.create(
                model=self.name,
                messages=[{"role": "system", "content": instruction}, {"role": "user", "content": message}],
                response_format={"type": "json_schema", "json_schema": {"name": form.__name__, "schema": schema}},
                temperature=0,
                max_tokens=REPLY_TOKENS,
            )
            return str(completion.choices[0].message.content or "")


def _parsed(reply: str, form: type[Reply]) -> Reply | None:
    """Some models think aloud first, or fence their JSON."""
    found = re.search(r"\{.*\}", reply.rpartition("</think>")[2][:100_000], re.DOTALL)
    try:
        return msgspec.json.decode(found[0], type=form) if found else None
    except msgspec.DecodeError:
        return None


def _opened_cache() -> sqlite3.Connection:
    """Replies by a hash of their requests. A cache that cannot be used only costs requests."""
    table = "CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, reply TEXT)"
    try:
        (file := cache_folder() / REPLIES).touch(mode=0o600)
        return sqlite3.connect(file, timeout=30).execute(table).connection
    except (OSError, sqlite3.Error):
        return sqlite3.connect(":memory:").execute(table).connection
