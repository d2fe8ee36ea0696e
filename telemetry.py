"""Switches off the reports that forte's dependencies would send to their makers."""

import os

# Each library reads its variable as it is imported. The Hub's serves transformers and hf_xet too.
_SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY")


def switch_off() -> None:
    """A value that the user has chosen is kept."""
    for name in _SWITCHES:
        os.environ[name] = os.environ.get(name) or "1"
