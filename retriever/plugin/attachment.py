"""What forte's field on a site's index was filled with. The mapping records it, under `_meta.forte`."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from math import inf
from statistics import fmean
from typing import Any, NamedTuple

from ...encoders.models import Model
from ...encoders.optree import TREE_VERSION
from ...encoders.paths import TERMS_VERSION
from ...errors import ForteError, QueryError
from ..stores.opensearch.client import Json
from ..stores.opensearch.generation import read_template
from ..stores.opensearch.models import at_hand, keep_at_hand
from ..stores.opensearch.queries import ELASTICSEARCH, OPENSEARCH
from ..stores.protocol import Settings
from ..stores.settings import is_outdated

FIELD = "forte"
FORMAT = 1

_BOOST = re.compile(r"[0-9]{1,4}(\.[0-9]{1,6})?")


class Attachment(NamedTuple):
    fields: tuple[str, ...]  # the site's fields of text, whose formulas are indexed
    encoders: tuple[tuple[str, int], ...]  # the checksum and the dimension of each
    weight: float
    engine: str
    knn: bool  # the server can search the vectors; otherwise they are only stored
    tree_version: int = TREE_VERSION
    terms_version: int = TERMS_VERSION
    copy_of: str = ""  # the index that `forte attach --into` copies to this one
    format: int = FORMAT
    boosts: tuple[float, ...] = ()  # what the words of each field weigh; 1 each, if empty
    is_upgrading: bool = False  # `forte attach` has begun to replace older trees and terms, and not ended

    @classmethod
    def new(cls, fields: Sequence[str], settings: Settings, engine: str, *, knn: bool) -> "Attachment":
        """A field's name may end in its boost, as in `title^2`."""
        boosts = dict(map(_with_boost, fields))
        fields = list(boosts)
        if (
            not fields
            or not all(fields)
            or any(name.split(".")[0] == FIELD or "*" in name for name in fields)
        ):
            raise QueryError(f"name one or more fields of text, other than {FIELD!r}, with no wildcards")
        if engine not in (OPENSEARCH, ELASTICSEARCH):
            raise QueryError(f"the engine must be {OPENSEARCH} or {ELASTICSEARCH}")
        for model in settings.models:
            keep_at_hand(model)
        encoders = tuple((model.checksum, model.dimension) for model in settings.models)
        made = cls(tuple(fields), encoders, settings.weight, engine, knn and bool(encoders))
        return made if {*boosts.values()} == {1} else made._replace(boosts=tuple(boosts.values()))

    @classmethod
    def read(cls, mapping: Mapping[str, Any]) -> "Attachment | None":
        """From an index's mappings, or None if they record no attachment."""
        try:
            if (recorded := mapping.get("_meta", {}).get("forte", {}).get("attached")) is None:
                return None
            if recorded["format"] > FORMAT:
                raise ForteError("the field was filled by a newer forte; upgrade forte to use it")
            boosts = tuple(map(float, recorded.get("boosts", ())))
            if boosts and (
                len(boosts) != len(recorded["fields"]) or not all(0 < boost < inf for boost in boosts)
            ):
                raise ValueError("the boosts do not fit the fields")
            return cls(
                tuple(map(str, recorded["fields"])),
                tuple((str(checksum), int(dimension)) for checksum, dimension in recorded["encoders"]),
                min(max(float(recorded["weight"]), 0), 1),
                str(recorded["engine"]),
                bool(recorded["knn"]),
                int(recorded["tree_version"]),
                int(recorded["terms_version"]),
                str(recorded["copy_of"]),
                boosts=boosts,
                is_upgrading=bool(recorded.get("is_upgrading")),
            )
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise QueryError("the mapping's `_meta.forte` is damaged") from error

    def boosted_fields(self, *, scaled: bool = False) -> list[str]:
        """The fields as a query names them. `scaled` gives the boosts a mean of 1."""
        if not self.boosts:
            return list(self.fields)
        mean = fmean(self.boosts) if scaled else 1
        return [f"{name}^{boost / mean:f}" for name, boost in zip(self.fields, self.boosts, strict=True)]

    @property
    def signature(self) -> str:
        """A name for how formulas are encoded. Values with another one must be encoded again."""
        encoding = json.dumps([self.format, self.tree_version, self.terms_version, self.encoders])
        return hashlib.sha256(encoding.encode()).hexdigest()[:12]

    def mapping(self) -> Json:
        """What the index's mappings need, in the form that `PUT /INDEX/_mapping` takes."""
        mappings: Json = read_template(f"{self.engine}-component")["mappings"]
        properties = mappings["properties"][FIELD]["properties"]
        vector, width = properties.pop("vector_0"), "dimension" if self.engine == OPENSEARCH else "dims"
        for number, (_, dimension) in enumerate(self.encoders if self.knn else ()):
            properties[f"vector_{number}"] = vector | {width: dimension}
        return mappings | {"_meta": {"forte": {"attached": json.loads(json.dumps(self._asdict()))}}}

    def settings(self) -> Settings:
        """What queries and documents are encoded with. It raises an error if this forte cannot do that."""
        models = tuple(_model(checksum) for checksum, _ in self.encoders)
        settings = Settings(models, self.weight, self.tree_version, self.terms_version)
        if is_outdated(settings):
            raise ForteError("the field was filled by an older forte; run `forte attach` again")
        return settings

    def search_settings(self) -> Settings:
        """As `settings`, but an error too while a search would miss the documents that have older terms."""
        if self.is_upgrading:
            raise ForteError(
                "the field was filled by an older forte, and `forte attach` has not finished upgrading it; "
                "wait for that, or run it again"
            )
        return self.settings()


def leaf_fields(mapping: Json, prefix: str = "") -> Iterator[tuple[str, Json]]:
    """The dotted name and the mapping of each field that is not an object of other fields."""
    for name, field in mapping.get("properties", {}).items():
        if field.get("type", "object") == "object":
            yield from leaf_fields(field, f"{prefix}{name}.")
        else:
            yield prefix + name, field


def _with_boost(field: str) -> tuple[str, float]:
    name, mark, boost = field.partition("^")
    if mark and not (_BOOST.fullmatch(boost) and float(boost)):
        raise QueryError(f"a field's boost must be a number above 0, as in title^2, not {field!r:.80}")
    return name, float(boost or 1)


@lru_cache(maxsize=8)
def _model(checksum: str) -> Model:
    if model := at_hand(checksum):
        return model
    raise ForteError(
        f"the field was filled by an encoder that this machine lacks (checksum {checksum[:12]}); "
        "run `forte attach` here, with that encoder or another as --encoder"
    )
