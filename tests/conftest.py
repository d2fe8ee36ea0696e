import os
import secrets
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from opensearchpy import OpenSearch

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=200)
settings.load_profile("seeded")

DATA = Path(os.environ.get("FORTE_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


@pytest.fixture(scope="session")
def data():
    """The folder of real topics, judgments and formulas, which is not part of the project."""
    if not DATA.is_dir():
        pytest.skip("the benchmark data is absent; set FORTE_TEST_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def server():
    """The URL of an OpenSearch that the tests may write to. They delete only what they made."""
    url = os.environ.get("FORTE_TEST_OPENSEARCH")
    if not url:
        reason = "run `scripts/opensearch start 9200` and set FORTE_TEST_OPENSEARCH=http://127.0.0.1:9200"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return url.rstrip("/")


@pytest.fixture(scope="session")
def rest(server):
    """Speak to the server behind forte's back."""
    transport = OpenSearch(server, timeout=120).transport
    return lambda method, path, body=None, **params: transport.perform_request(method, path, params, body)


@contextmanager
def _names(rest):
    prefix = f"test-{secrets.token_hex(4)}-"
    numbers = count()
    yield lambda: f"{prefix}{next(numbers)}"
    rest("DELETE", f"/{prefix}*")


@pytest.fixture
def new_name(rest):
    with _names(rest) as new:
        yield new


@pytest.fixture(scope="module", params=["embedded", "opensearch"])
def new_location(request, tmp_path_factory):
    """Gives places where there is no index yet. A test that uses it runs on both stores."""
    if request.param == "embedded":
        yield lambda: str(tmp_path_factory.mktemp("store") / "index")
    else:
        server = request.getfixturevalue("server")
        with _names(request.getfixturevalue("rest")) as new:
            yield lambda: f"{server}/{new()}"
