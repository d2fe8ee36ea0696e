"""Where a cluster is. Credentials are parted from the rest here, so that nothing else can show them."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import unquote

from ....errors import ForteError

_HOST = r"(?:[\w.-]+|\[[0-9A-Fa-f:]+\])(?::\d{1,5})?"
_URL = re.compile(
    rf"(?P<scheme>https?)://(?:(?P<credentials>.*)@)?(?P<hosts>{_HOST}(?:,{_HOST})*)"
    r"(?P<prefix>(?:/[\w.~-]+)*)/(?P<name>[^/@]+)/?",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)


@dataclass(frozen=True)
class Address:
    scheme: str
    hosts: tuple[str, ...]
    prefix: str
    name: str
    credentials: tuple[str, str] | None = field(repr=False)

    @property
    def server(self) -> str:
        return f"{self.scheme}://{','.join(self.hosts)}{self.prefix}"

    def __str__(self) -> str:
        return f"{self.server}/{self.name}"


def looks_remote(location: str) -> bool:
    """True for a mistyped URL too, which must not become a folder named after a password."""
    return re.match(r"\s*(?:[A-Za-z]*:?//[^/]*@|[A-Za-z]{2,}:/|[^/\\:]+:[^/\\]*@)", location) is not None


def parse_address(location: str) -> Address:
    # No message repeats the location: where it is malformed, the password could be anywhere in it.
    match = _URL.fullmatch(location.strip())
    if match is None or any(int(port) > 65535 for port in re.findall(r":(\d+)(?:,|$)", match["hosts"])):
        raise ForteError("an index on a server is written http://HOST:PORT/NAME or https://HOST:PORT/NAME")
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,199}", match["name"]):
        raise ForteError("an index's name takes lower-case letters and digits, then also '.', '_' and '-'")
    credentials = None
    if match["credentials"]:
        user, colon, password = match["credentials"].partition(":")
        credentials = unquote(user), unquote(password) if colon else os.environ.get("FORTE_PASSWORD", "")
    return Address(
        match["scheme"].lower(), tuple(match["hosts"].split(",")), match["prefix"], match["name"], credentials
    )
