"""Which search engine a cluster runs."""

from ....errors import ForteError
from .client import Client, Refused
from .queries import ELASTICSEARCH, OPENSEARCH

_OLDEST = {OPENSEARCH: (2, 13), ELASTICSEARCH: (8, 6)}  # the first with the byte vectors that we use
# In compatibility mode, as on Amazon's service, OpenSearch gives this version in place of its own.
_COMPATIBILITY_VERSION = "7.10.2"


def engine_of(client: Client) -> str:
    """`OPENSEARCH` or `ELASTICSEARCH`. Any other server, or a version that is too old, is an error."""
    server = client.address.server
    try:
        engine, number = _engine_and_version(client)
        version, oldest = tuple(map(int, number.split(".")[:2])), _OLDEST[engine]
    except (KeyError, AttributeError, TypeError, ValueError) as error:
        raise ForteError(f"{server} is neither OpenSearch nor Elasticsearch") from error
    if version < oldest and (engine, number) != (OPENSEARCH, _COMPATIBILITY_VERSION):
        raise ForteError(f"{server} runs {engine} {number}; forte needs {oldest[0]}.{oldest[1]} or later")
    return engine


def _engine_and_version(client: Client) -> tuple[str, str]:
    try:
        banner = client.request("GET", "/")
    except Refused as error:
        if error.status != 405:
            raise
        # Elasticsearch's bare core has no banner, and a proxy may hide either engine's.
        wanted = "nodes.*.version,nodes.*.build_flavor"
        [node] = client.request("GET", "/_nodes/_local", filter_path=wanted)["nodes"].values()
        return ELASTICSEARCH if "build_flavor" in node else OPENSEARCH, node["version"]
    unnamed = OPENSEARCH if "OpenSearch" in banner.get("tagline", "") else ELASTICSEARCH
    return banner["version"].get("distribution", unnamed), banner["version"]["number"]
