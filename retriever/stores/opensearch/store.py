"""An index on a cluster: an alias that points at the indices of the live generation."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from ....errors import ForteError
from ..format1.cluster import ClusterSnapshot
from ..protocol import DEFAULT_LAYOUT, FORMAT, DamagedManifest, Layout, Outdated, Settings, Snapshot, Vanished
from ..settings import read_settings
from . import models
from .address import parse_address
from .client import Client, Json
from .generation import PARTS, Generation, adopt, amend, create, new_generation
from .snapshot import OpenSearchSnapshot
from .writer import OpenSearchWriter


class _Published(NamedTuple):
    """What the alias points at."""

    id: str
    indices: list[str]
    recorded: Json  # the metadata of the formulas; empty if that is lost


class OpenSearchStore:
    def __init__(self, location: str) -> None:
        self._address = parse_address(location)
        self.location = str(self._address)
        self._client = Client(self._address)
        self._name = self._address.name
        self._own_index = re.compile(rf"{re.escape(self._name)}-forte-([0-9a-f]{{8}})-[a-z]+")
        self._settings: dict[str, Settings] = {}  # by generation

    def exists(self) -> bool:
        return self._published() is not None

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        live = self._published()
        if live and live.recorded.get("format") == 1:
            yield ClusterSnapshot(self._client, f"{self._name}-forte-{live.id}", live.recorded)
        else:
            yield OpenSearchSnapshot(self._client, *self._opened(live))

    @contextmanager
    def writer(
        self, fresh: Settings | None = None, layout: Layout = DEFAULT_LAYOUT, job: str = ""
    ) -> Iterator[OpenSearchWriter]:
        live = self._published()
        with (
            self._adding(live, layout)
            if fresh is None
            else self._replacing(live, fresh, layout, job) as writer
        ):
            yield writer

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _adding(self, live: _Published | None, layout: Layout) -> Iterator[OpenSearchWriter]:
        generation, settings = self._opened(live)
        if not generation.fits(layout):
            raise ForteError(f"{self.location} was made with other shards or replicas; add --replace")
        if live and live.recorded["name"] != self._name:
            adopt(self._client, generation)
        self._conclude(generation)  # From here on it is no longer what its job alone made.
        with closing(OpenSearchWriter(self._client, generation, settings)) as writer:
            yield writer
            writer.finish()

    @contextmanager
    def _replacing(
        self, live: _Published | None, settings: Settings, layout: Layout, job: str
    ) -> Iterator[OpenSearchWriter]:
        unfinished = self._unfinished(job)
        self._sweep(spared=unfinished.id if unfinished else "")
        generation = unfinished or new_generation(self._client, settings, layout)

        def after_first_write() -> None:
            nonlocal generation
            if job:
                generation = amend(self._client, generation, job=job)
            if live is None:  # With nothing to replace, what is written can be kept and searched at once.
                generation = self._publish(generation)

        try:
            if not unfinished:
                generation = create(self._client, generation)
                for model in settings.all_models:
                    models.upload(self._client, generation.write_alias("models"), model)
            with closing(OpenSearchWriter(self._client, generation, settings)) as writer:
                writer.after_first_write = after_first_write
                yield writer
                writer.finish()
            generation = self._publish(generation)
        except BaseException:
            if not generation.job:
                with suppress(ForteError):  # The first fault is the one to report.
                    self._sweep(only=generation.id)
            raise
        self._conclude(generation)

    def _conclude(self, generation: Generation) -> None:
        """Delete what a live generation replaced, and mark it finished. Every writer does this."""
        if generation.replaces:
            self._sweep(only=generation.replaces)
        if generation.replaces or generation.job:
            amend(self._client, generation, job="", replaces="")

    def _unfinished(self, job: str) -> Generation | None:
        """The generation that this job began, if all its indices are still there."""
        indices = self._metadata(f"{self._name}-forte-*") if job else {}
        for recorded in indices.values():
            if [recorded.get(key) for key in ("job", "name", "format")] == [job, self._name, FORMAT]:
                generation = Generation.read(recorded)
                if all(generation.index_name(part) in indices for part in PARTS):
                    return generation
        return None

    def _metadata(self, pattern: str) -> dict[str, Json]:
        """What each matching index holds under `_meta.forte`; empty for one that is not forte's."""
        try:
            indices = self._client.request("GET", f"/{pattern}/_mapping")
        except Vanished:
            return {}
        try:
            return {
                name: dict(index["mappings"].get("_meta", {}).get("forte", {}))
                for name, index in indices.items()
            }
        except (KeyError, TypeError, ValueError) as error:
            raise ForteError(f"{self.location} is not a forte index") from error

    def _published(self) -> _Published | None:
        """None where an index could be made. A name that stands for anything else is an error."""
        indices = self._metadata(self._name)
        if not indices:
            return None
        ids = {name: found[1] for name in indices if (found := self._own_index.fullmatch(name))}
        if not ids and all(indices.values()):
            original = next(iter(indices.values())).get("name")
            raise ForteError(
                f"{self.location} is a part or a copy of the forte index {original}; use that name"
            )
        if len({*ids.values()}) != 1 or len(ids) < len(indices) or not any(indices.values()):
            raise ForteError(
                f"{self.location} is not a forte index; forte leaves it alone, so choose another name"
            )
        [own] = {*ids.values()}
        recorded = indices.get(f"{self._name}-forte-{own}-formulas", {})
        if isinstance(recorded.get("format"), int) and recorded["format"] > FORMAT:
            raise ForteError(f"{self.location} has a newer index format; upgrade forte to use it")
        return _Published(own, list(ids), recorded)

    def _opened(self, live: _Published | None) -> tuple[Generation, Settings]:
        if live is None:
            raise ForteError(f"there is no index at {self.location}; build one with `forte index`")
        if live.recorded.get("format") == 1:
            raise Outdated
        try:
            # The indices' names say where they are, since a restored copy's metadata names the original.
            generation = Generation.read(live.recorded)._replace(name=self._name, id=live.id)
            settings = read_settings(live.recorded)
            checksums = [str(encoder["checksum"]) for encoder in generation.encoders]
            text = generation.text_encoder and str(generation.text_encoder["checksum"])
        except (KeyError, TypeError, ValueError) as error:
            raise DamagedManifest(
                f"the metadata of {self.location} is damaged; build the index again with --replace"
            ) from error
        known = self._settings.get(generation.id)
        if known is None:
            index = generation.index_name("models")
            known = settings._replace(
                models=tuple(models.obtain(self._client, index, own) for own in checksums),
                text_model=models.obtain(self._client, index, text) if text else None,
            )
            self._settings = {generation.id: known}
        return generation, settings._replace(models=known.models, text_model=known.text_model)

    def _publish(self, generation: Generation) -> Generation:
        """Move the alias in one step. It covers every index, so that a snapshot of it saves them all."""
        live = self._published()
        if live and live.id == generation.id:
            return generation
        if live:
            generation = amend(self._client, generation, replaces=live.id)
        actions: list[Json] = [{"remove": {"indices": live.indices, "alias": self._name}}] if live else []
        for part in PARTS:
            # A search of the alias finds only formulas.
            hidden = {} if part == "formulas" else {"filter": {"match_none": {}}}
            actions.append({"add": {"index": generation.index_name(part), "alias": self._name} | hidden})
        self._client.request("POST", "/_aliases", {"actions": actions})
        return generation

    def _sweep(self, only: str = "", spared: str = "") -> None:
        """Delete the generation `only`, or else all but `spared` that were made here. The live one stays."""
        live = self._published()
        for index, recorded in self._metadata(f"{self._name}-forte-*").items():
            found = self._own_index.fullmatch(index)
            if not found or found[1] == spared or (live and found[1] == live.id):
                continue
            made_here = (recorded.get("name"), recorded.get("id")) == (self._name, found[1])
            if found[1] == only if only else made_here:
                self._client.request("DELETE", f"/{index}", ignore_unavailable="true")
