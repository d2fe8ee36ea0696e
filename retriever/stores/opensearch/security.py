"""Logging in to a cluster, and checking its certificate. No message here holds a secret."""

import base64
import os
import re
import ssl
from typing import Any, NamedTuple

from opensearchpy import Urllib3AWSV4SignerAuth

from ....errors import ForteError, first_line
from .address import Address


class Login(NamedTuple):
    options: dict[str, Any]  # for the `OpenSearch` constructor
    cure: str  # what to do if the server refuses it

    @property
    def signs(self) -> bool:
        return "http_auth" in self.options


def login_for(address: Address) -> Login:
    """By the URL's password, or else by the one method that the environment names."""
    if address.credentials:
        return _password(*address.credentials)
    names = ("FORTE_USERNAME", "FORTE_API_KEY", "FORTE_AWS_REGION")
    user, key, region = values = [os.environ.get(name) for name in names]
    given = [name for name, value in zip(names, values, strict=True) if value]
    if len(given) > 1:
        raise ForteError(f"{' and '.join(given)} are different ways to log in; set only one")
    if user:
        return _password(user, os.environ.get("FORTE_PASSWORD", ""))
    if key:
        return _api_key(key.strip())
    if region:
        return _signature(region.strip())
    return Login({}, "set FORTE_USERNAME and FORTE_PASSWORD, or FORTE_API_KEY, or FORTE_AWS_REGION")


def tls_context() -> ssl.SSLContext:
    authority = os.environ.get("FORTE_CA_FILE") or None
    try:
        context = ssl.create_default_context(cafile=authority)
    except OSError as error:
        raise ForteError(
            f"FORTE_CA_FILE ({authority}) cannot be read as certificates: {error.strerror}"
        ) from error
    # Python 3.13 turns both flags on. The strict one refuses an authority with no key usage extension, which
    # Elasticsearch's own tool makes. Signatures, dates and the host's name are checked without it.
    context.verify_flags = (context.verify_flags & ~ssl.VERIFY_X509_STRICT) | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _base64(text: str) -> str:
    return base64.b64encode(text.encode(errors="surrogateescape")).decode()


def _password(user: str, password: str) -> Login:
    header = f"Basic {_base64(f'{user}:{password}')}"
    return Login({"headers": {"authorization": header}}, "check the user name and password")


def _api_key(key: str) -> Login:
    if ":" in key:
        key = _base64(key)
    elif not re.fullmatch(r"[!-~]+", key):
        raise ForteError("FORTE_API_KEY must be the encoded key, or ID:KEY, with no spaces")
    return Login({"headers": {"authorization": f"ApiKey {key}"}}, "check FORTE_API_KEY")


def _signature(region: str) -> Login:
    from botocore.exceptions import BotoCoreError
    from botocore.session import Session

    if not re.fullmatch(r"[a-z0-9-]+", region):
        raise ForteError("FORTE_AWS_REGION must be a region's name, such as us-east-1")
    try:
        credentials = Session().get_credentials()
    except BotoCoreError as error:
        raise ForteError(f"the AWS credentials cannot be read: {first_line(error)}") from None
    if credentials is None:
        cure = "set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        raise ForteError(f"FORTE_AWS_REGION is set, but there are no AWS credentials; {cure}")
    signer = Urllib3AWSV4SignerAuth(credentials, region)
    return Login({"http_auth": signer}, "check the AWS credentials and FORTE_AWS_REGION")
