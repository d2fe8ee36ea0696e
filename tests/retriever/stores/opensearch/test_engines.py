"""Clusters that are set up otherwise. A proxy gives their answers, and passes the rest to the real server."""

import json

import pytest

from forte import ForteError, Index

OPENSEARCH_TAGLINE = "The OpenSearch Project: https://opensearch.org/"


@pytest.mark.parametrize(
    "banner",
    [(200, {"version": {"number": "7.10.2"}, "tagline": OPENSEARCH_TAGLINE}), (405, {"error": "Incorrect"})],
    ids=["compatibility mode", "no banner"],
)
def test_opensearch_is_known_without_its_name(new_name, proxy, banner):
    relay = proxy()
    relay.fault = lambda request: request.path == "/" and banner
    with Index.create(f"{relay.url}/{new_name()}") as index:
        index.add(["x^2", r"\sin y"])
        assert index.search("x^2", weight=1)[0].formula == "x^2"


@pytest.mark.parametrize(
    ("banner", "cause"),
    [
        (
            {"version": {"number": "7.10.2"}, "tagline": "You Know, for Search"},
            "elasticsearch 7.10.2; .* 8.6",
        ),
        ({"version": {"number": "2.11.0", "distribution": "opensearch"}}, "opensearch 2.11.0; .* 2.13"),
        ({"version": "1.0"}, "neither"),
    ],
)
def test_an_old_or_unknown_server_is_refused(new_name, proxy, banner, cause):
    relay = proxy()
    relay.fault = lambda request: request.path == "/" and (200, banner)
    with pytest.raises(ForteError, match=cause):
        Index.create(f"{relay.url}/{new_name()}")


def three_zones(request):
    """What OpenSearch answers with `cluster.routing.allocation.awareness.balance` on."""
    settings = json.loads(request.body).get("settings") if request.command == "PUT" else None
    if settings:
        most = settings["auto_expand_replicas"] and int(settings["auto_expand_replicas"].split("-")[1])
        if ((most or settings["number_of_replicas"]) + 1) % 3:
            what = "max cap on auto expand" if most else "total copies needs"
            reason = (
                f"Validation Failed: 1: expected {what} to be a multiple of total awareness attributes [3];"
            )
            return 400, {"error": {"type": "illegal_argument_exception", "reason": reason}}


def test_replicas_follow_the_zones(new_name, proxy, rest):
    relay, name = proxy(), new_name()
    relay.fault = three_zones
    with pytest.raises(ForteError, match="3 zones; ask for 2 or 5 replicas"):
        Index.create(f"{relay.url}/{name}", encoders=[], replicas=1)
    assert Index.create(f"{relay.url}/{name}", encoders=[]).add(["x"]).added == 1
    indices = rest("GET", f"/{name}*/_settings").values()
    assert {index["settings"]["index"]["auto_expand_replicas"] for index in indices} == {"0-2"}
