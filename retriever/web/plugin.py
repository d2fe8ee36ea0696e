"""The four functions of `forte.plugin` as routes, for programs in other languages. None reads a document."""

import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ... import plugin
from ...errors import QueryError
from ..index import Index
from ..search.syntax import Syntax
from .turns import turn_in

Json = dict[str, Any]

router = APIRouter(prefix="/api/plugin", dependencies=[turn_in("plugin")])


class _Mapped(BaseModel):
    model_config = ConfigDict(extra="forbid")

    mapping: Json | None = Field(None, description="That of your index. The default is the served index's.")

    @model_validator(mode="before")
    @classmethod
    def _can_be_answered(cls, body: Any) -> Any:
        """An answer repeats parts of the request, so that must have no NaN and no lone surrogate."""
        json.dumps(body, ensure_ascii=False, allow_nan=False, default=str).encode()
        return body


class ValueRequest(_Mapped):
    document: Json


class _Asking(_Mapped):
    q: str = Field(description="Words, formulas or both.")
    syntax: Syntax = "auto"
    weight: float | None = Field(None, ge=0, le=1)


class ClauseRequest(_Asking):
    size: int = Field(50, ge=1, le=10_000, description="How many hits you will ask your server for.")
    filter: Json | None = Field(None, description="Your query's filter, within which vectors are sought.")


class RerankRequest(_Asking):
    response: Json = Field(description="Your server's answer to the search.")
    server_scores: bool = Field(False, description="Take each hit's own score for that of the words.")


@router.get("/mapping")
def mapping(
    field: Annotated[list[str], Query(description="A field of text. May be repeated.")],
    engine: Literal["opensearch", "elasticsearch"] = "opensearch",
    knn: bool = True,
) -> Json:
    """The mapping of the nested field `forte`, with the default encoder."""
    return plugin.mapping(field, engine=engine, knn=knn)


@router.post("/field-value")
def field_value(request: Request, asked: ValueRequest) -> list[Json]:
    """What to store in the field `forte` of a document."""
    return plugin.field_value(asked.document, _mapping(request, asked), on_skip=lambda _: None)


@router.post("/query-clause")
def query_clause(request: Request, asked: ClauseRequest) -> Json:
    """A clause for the `must` of your own `bool` query."""
    options = asked.model_dump(include={"syntax", "weight", "size", "filter"})
    return plugin.query_clause(asked.q, _mapping(request, asked), **options)


@router.post("/rerank")
def rerank(request: Request, asked: RerankRequest) -> Json:
    """The response, with its hits in forte's order."""
    options = asked.model_dump(include={"syntax", "weight", "server_scores"})
    return plugin.rerank(asked.q, asked.response, _mapping(request, asked), **options)


def _mapping(request: Request, asked: _Mapped) -> Json:
    if asked.mapping is not None:
        return asked.mapping
    index: Index = request.app.state.served.current().view
    if index.searcher.site_mapping is None:
        raise QueryError("give your index's `mapping`, or serve that index with --index")
    return index.searcher.site_mapping()
