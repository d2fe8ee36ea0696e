"""Logging in and TLS. The server is real, and a proxy in front of it checks what forte sends."""

import base64
import datetime
import hashlib
import hmac
import os
import re
import ssl
import traceback
from http.client import HTTPSConnection
from urllib.parse import parse_qsl, quote, urlsplit

import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from forte import ForteError, Index

LOGINS = ("FORTE_USERNAME", "FORTE_PASSWORD", "FORTE_API_KEY", "FORTE_AWS_REGION", "FORTE_CA_FILE")
KEY_ID, SECRET, TOKEN = "AKIAMADEUPFORTESTS00", "made-up/secret+key", "made-up-session-token"


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    """No credential of this machine is read, and no metadata service is asked."""
    for variable in list(os.environ):
        if variable.startswith("AWS_") or variable in LOGINS:
            monkeypatch.delenv(variable)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for variable in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(variable, str(tmp_path / "absent"))


@pytest.fixture
def name(server, new_name):
    name = new_name()
    with Index.create(f"{server}/{name}", encoders=[]) as index:
        index.add(f"x^{{{number}}}" for number in range(30))
    return name


def refusal(location, cause):
    """All that a program could print about it."""
    with pytest.raises(ForteError, match=cause) as raised:
        Index.open(location)
    return "".join(traceback.format_exception(raised.value))


def test_tls_is_verified(name, proxy, tmp_path, monkeypatch):
    authority = trustme.CA()
    right, wrong = (proxy(authority.issue_cert(host)).url for host in ("127.0.0.1", "elsewhere.example"))
    with pytest.raises(ForteError, match=r"certificate.*FORTE_CA_FILE"):
        Index.open(f"{right}/{name}")
    monkeypatch.setenv("FORTE_CA_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(ForteError, match=r"ca\.pem.* cannot be read"):
        Index.open(f"{right}/{name}")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    assert Index.open(f"{right}/{name}").info().formulas == 30
    with pytest.raises(ForteError, match="TLS"):
        Index.open(f"{wrong}/{name}")


def test_credentials_are_sent_and_never_shown(name, proxy, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    relay = proxy()
    expected = "Basic " + base64.b64encode("me:p@ss/wörd".encode()).decode()
    relay.fault = lambda request: request.headers["authorization"] != expected and (401, b"Unauthorized")
    host = relay.url.removeprefix("http://")
    with pytest.raises(ForteError, match="set FORTE_USERNAME"):
        Index.open(f"http://{host}/{name}")
    location = f"http://me:hunter2@{host}/{name}"
    with pytest.raises(ForteError, match="check the user name and password") as raised:
        Index.open(location)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value)) + caplog.text
    for password in ("p%40ss%2Fw%C3%B6rd", "p@ss/wörd"):
        assert Index.open(f"http://me:{password}@{host}/{name}").info().location == f"{relay.url}/{name}"
    monkeypatch.setenv("FORTE_USERNAME", "me")
    monkeypatch.setenv("FORTE_PASSWORD", "p@ss/wörd")
    assert Index.open(f"http://{host}/{name}").info().formulas == 30


def test_an_api_key_in_either_form(name, proxy, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    relay, encoded = proxy(), base64.b64encode(b"id:hunter2").decode()
    relay.fault = lambda request: request.headers["authorization"] != f"ApiKey {encoded}" and (401, {})
    location = f"{relay.url}/{name}"
    for key in (encoded, f"{encoded}\r\n", "id:hunter2"):
        monkeypatch.setenv("FORTE_API_KEY", key)
        assert Index.open(location).info().formulas == 30
    for key, cause in [("hunter2", "check FORTE_API_KEY"), ("hunter2\nmore", "no spaces")]:
        monkeypatch.setenv("FORTE_API_KEY", key)
        assert "hunter2" not in refusal(location, cause) + caplog.text
    assert encoded not in caplog.text
    monkeypatch.setenv("FORTE_USERNAME", "me")
    refusal(location, "FORTE_USERNAME and FORTE_API_KEY .* set only one")


def signature_of(request):
    """Signature Version 4 of a request as it arrived, worked out without the library that signed it."""
    scope, names = re.search(
        rf"Credential={KEY_ID}/(\S+), SignedHeaders=(\S+),", request.headers["authorization"]
    ).groups()
    url = urlsplit(request.path)
    query = sorted(f"{key}={quote(value, safe='')}" for key, value in parse_qsl(url.query))
    headers = "".join(f"{name}:{request.headers[name]}\n" for name in names.split(";"))
    body = hashlib.sha256(request.body).hexdigest()
    canonical = "\n".join([request.command, quote(url.path), "&".join(query), headers, names, body])
    digest = hashlib.sha256(canonical.encode()).hexdigest()
    text = "\n".join(["AWS4-HMAC-SHA256", request.headers["x-amz-date"], scope, digest])
    key = f"AWS4{SECRET}".encode()
    for step in (request.headers["x-amz-date"][:8], "eu-west-1", "es", "aws4_request", text):
        key = hmac.digest(key, step.encode(), "sha256")
    return key.hex()


def test_every_request_is_signed_for_amazon(new_name, proxy, monkeypatch):
    relay = proxy()
    mismatch = {"message": f"The signature does not match.\n\nx-amz-security-token:{TOKEN}"}
    relay.fault = lambda request: (
        not request.headers["authorization"].endswith(f"Signature={signature_of(request)}")
        and (403, mismatch)
    )
    location = f"{relay.url}/{new_name()}"
    monkeypatch.setenv("FORTE_AWS_REGION", "eu-west-1")
    refusal(location, "no AWS credentials")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY_ID)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    monkeypatch.setenv("AWS_SESSION_TOKEN", TOKEN)
    with Index.create(location, encoders=[]) as index:
        index.replace(["α+β", "x^2"])
        assert (index.search("α+β")[0].match, index.info().formulas) == ("exact", 2)
    assert {request.command for request in relay.seen} == {"GET", "PUT", "POST", "DELETE"}
    assert {request.headers["x-amz-security-token"] for request in relay.seen} == {TOKEN}

    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    shown = refusal(location, "signature does not match.*check the AWS credentials")
    assert "hunter2" not in shown and TOKEN not in shown


def test_a_gateway_that_quotes_the_password_is_not_repeated(proxy):
    relay = proxy()
    relay.fault = lambda request: (403, {"message": f"Not valid: {request.headers['authorization']}"})
    shown = refusal(relay.url.replace("//", "//me:hunter2@") + "/name", "check the user name and password")
    assert base64.b64encode(b"me:hunter2").decode() not in shown


def authority_without_key_usage():
    """Such as Elasticsearch's certificate tool makes."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    subject, day = x509.Name.from_rfc4514_string("CN=Private authority"), datetime.timedelta(1)
    certificate = (
        x509.CertificateBuilder(subject, subject, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return trustme.CA.from_pem(certificate.public_bytes(pem), private)


def test_a_private_authority_under_the_strict_defaults_of_python_3_13(name, proxy, tmp_path, monkeypatch):
    authority = authority_without_key_usage()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("FORTE_CA_FILE", str(tmp_path / "ca.pem"))
    relay, default = proxy(authority.issue_cert("127.0.0.1")), ssl.create_default_context

    def strict(**arguments):
        context = default(**arguments)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    with pytest.raises(ssl.SSLCertVerificationError, match="key usage"):
        HTTPSConnection(*relay.server_address, context=strict(cafile=tmp_path / "ca.pem")).connect()
    monkeypatch.setattr(ssl, "create_default_context", strict)
    assert Index.open(f"{relay.url}/{name}").info().formulas == 30
