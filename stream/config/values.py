"""The kinds of value that a setting can have, and how people spell them."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    SecretStr,
    StringConstraints,
)
from pydantic_settings import NoDecode

from rumourwatch.inference.languages import primary_language

STANDARD_INPUT = Path("-")
_ADDRESS = re.compile(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})")
_BRACKETED = re.compile(r"""\s*\[\s*(?:["'].*|.*,.*|)\]\s*""")
_ORIGIN = re.compile(r"https?://(?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?")


def _check_addresses(value: str) -> str:
    addresses = [address.strip() for address in value.split(",")]
    for address in addresses:
        if not (match := _ADDRESS.fullmatch(address)) or int(match[1]) > 65535:
            raise ValueError("expected HOST:PORT, or several with commas between")
    return ",".join(addresses)


def _check_origin(value: str) -> str:
    if not _ORIGIN.fullmatch(origin := value.strip().lower().removesuffix("/")):
        raise ValueError("expected an address with no path, such as https://desk.example.org")
    return origin


def _check_service(value: str) -> str:
    """A token goes to this address, and so must not cross a network in the clear."""
    url = urlsplit(address := (value if "://" in value else f"https://{value}").strip().rstrip("/"))
    is_local = url.hostname in ("localhost", "127.0.0.1", "::1") and url.scheme in ("http", "ws")
    if not (url.hostname and url.port != 0 and (url.scheme in ("https", "wss") or is_local)):
        raise ValueError("expected an https:// or wss:// address")
    if url.username or url.password:
        raise ValueError("expected an address with no name or password in it")
    return address


def _check_token(value: SecretStr) -> SecretStr:
    token = value.get_secret_value().strip().removeprefix("Bearer ")
    if not re.fullmatch(r"[!-~]+", token):
        raise ValueError("it has a space or a character that no token has; copy it again")
    return SecretStr(token)


def _listed(value: Any) -> Any:
    """Split at commas, also within each of several values."""
    parts = [value] if isinstance(value, str) else value
    if not (isinstance(parts, list | tuple) and all(isinstance(part, str) for part in parts)):
        return value
    if any(_BRACKETED.fullmatch(part) for part in parts):
        raise ValueError("expected a list with commas between and no brackets, such as a,b")
    entries = (
        entry.strip().strip('"\u201c\u201d').strip() for part in parts for entry in part.split(",")
    )
    return tuple(dict.fromkeys(filter(None, entries)))


def _check_keyword(keyword: str) -> str:
    if len(keyword) > 100 or "*" in keyword[:-1] or not keyword.strip("* "):
        raise ValueError("a keyword has at most 100 characters, and a * only at its end")
    return keyword


def _check_languages(tags: tuple[str, ...]) -> tuple[str, ...]:
    if any(tag.lower() in ("any", "all") for tag in tags):
        return ()
    codes = [
        code for tag in tags if (code := primary_language(tag)) and re.fullmatch("[a-z]{2}", code)
    ]
    if len(codes) < len(tags):
        raise ValueError("expected two-letter codes such as en,fr, or any")
    return tuple(codes)


Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=200)]
Upper = BeforeValidator(lambda value: str(value).upper())
Lower = BeforeValidator(lambda value: str(value).lower())
_Words = BeforeValidator(lambda value: value.split() if isinstance(value, str) else value)
_Each = TypeVar("_Each")
Listed = Annotated[tuple[_Each, ...], NoDecode, BeforeValidator(_listed)]
Secrets = Annotated[tuple[SecretStr, ...], NoDecode, _Words]
Languages = Annotated[Listed[str], AfterValidator(_check_languages)]
Keyword = Annotated[str, AfterValidator(_check_keyword)]
Brokers = Annotated[str, AfterValidator(_check_addresses)]
Origin = Annotated[str, AfterValidator(_check_origin)]
Service = Annotated[str, AfterValidator(_check_service)]
Token = Annotated[SecretStr, AfterValidator(_check_token)]
