"""An index on a cluster: an alias that points at the formulas of the live generation."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from ....errors import ForteError
from ..protocol import DEFAULT_LAYOUT, Layout, Settings, Vanished
from . import models
from .address import parse_address
from .client import Client, Json
from .generation import FORMAT, PARTS, Generation, create, new_generation, record
from .snapshot import OpenSearchSnapshot
from .writer import OpenSearchWriter


class OpenSearchStore:
    def __init__(self, location: str) -> None:
        self._address = parse_address(location)
        self.location = str(self._address)
        self._client = Client(self._address)
        self._settings: dict[str, Settings] = {}  # by generation

    def exists(self) -> bool:
        return self._live() is not None

    @contextmanager
    def snapshot(self) -> Iterator[OpenSearchSnapshot]:
        yield OpenSearchSnapshot(self._client, *self._opened(self._live()))

    @contextmanager
    def writer(
        self, fresh: Settings | None = None, layout: Layout = DEFAULT_LAYOUT, job: str = ""
    ) -> Iterator[OpenSearchWriter]:
        live = self._live()
        if fresh is None:
            if live and not live.fits(layout):
                raise ForteError(f"{self.location} was made with other shards or replicas; add --replace")
            if live and live.job:  # It is no longer what that job alone made.
                record(self._client, live := live._replace(job=""))
            with closing(OpenSearchWriter(self._client, *self._opened(live))) as writer:
                yield writer
                writer.finish()
            return
        unfinished = self._unfinished(job)
        self._sweep(spared=unfinished.id if unfinished else "")
        generation = unfinished or new_generation(self._client, fresh, layout)

        def after_first_write() -> None:
            nonlocal generation
            if job:
                generation = generation._replace(job=job)
                record(self._client, generation)
            if live is None:  # With nothing to replace, what is written can be kept and searched at once.
                self._publish(generation)

        try:
            if not unfinished:
                generation = create(self._client, generation)
                for model in fresh.models:
                    models.upload(self._client, generation, model)
            with closing(OpenSearchWriter(self._client, generation, fresh)) as writer:
                writer.after_first_write = after_first_write
                yield writer
                writer.finish()
            self._publish(generation)
        except BaseException:
            with suppress(ForteError):  # The first fault is the one to report.
                self._sweep(only="" if generation.job else generation.id)
            raise
        if generation.job:
            record(self._client, generation._replace(job=""))
        self._sweep(only=live.id if live else "")

    def _unfinished(self, job: str) -> Generation | None:
        for recorded in self._metadata(f"{self._address.name}-forte-*-formulas").values() if job else ():
            if (recorded.get("job"), recorded.get("name")) == (job, self._address.name):
                return Generation(**recorded)
        return None

    def close(self) -> None:
        self._client.close()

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

    def _live(self) -> Generation | None:
        """None where an index could be made. A name that stands for anything else is an error."""
        indices = self._metadata(self._address.name)
        if not indices:
            return None
        (name, recorded), *others = indices.items()
        if others or not recorded:
            raise ForteError(
                f"{self.location} is not a forte index; forte leaves it alone, so choose another name"
            )
        try:
            if recorded["format"] > FORMAT:
                raise ForteError(f"{self.location} has a newer index format; upgrade forte to use it")
            generation = Generation(**recorded)
        except (KeyError, TypeError) as error:
            raise ForteError(f"the metadata of {self.location} is damaged") from error
        if (generation.name, generation.index_name("formulas")) != (self._address.name, name):
            raise ForteError(
                f"{self.location} is a part or a copy of the forte index {generation.name}; use that name"
            )
        return generation

    def _opened(self, generation: Generation | None) -> tuple[Generation, Settings]:
        if generation is None:
            raise ForteError(f"there is no index at {self.location}; build one with `forte index`")
        settings = self._settings.get(generation.id)
        if settings is None:
            held = tuple(
                models.obtain(self._client, generation, encoder["checksum"])
                for encoder in generation.encoders
            )
            settings = Settings(held, generation.weight, generation.tree_version, generation.terms_version)
            self._settings = {generation.id: settings}
        return generation, settings._replace(weight=generation.weight)

    def _publish(self, generation: Generation) -> None:
        """Move the alias in one step."""
        live, alias = self._live(), self._address.name
        if live is None or live.id != generation.id:
            actions = [{"remove": {"index": live.index_name("formulas"), "alias": alias}}] if live else []
            actions.append({"add": {"index": generation.index_name("formulas"), "alias": alias}})
            self._client.request("POST", "/_aliases", {"actions": actions})

    def _sweep(self, only: str | None = None, spared: str = "") -> None:
        """Delete replaced or unfinished generations: only indices whose own metadata gives their name."""
        live, name = self._live(), self._address.name
        for index, recorded in self._metadata(f"{name}-forte-*").items():
            own = recorded.get("id")
            made_here = recorded.get("name") == name and index in [
                f"{name}-forte-{own}-{part}" for part in PARTS
            ]
            if made_here and only in (None, own) and own != spared and (live is None or own != live.id):
                self._client.request("DELETE", f"/{index}", ignore_unavailable="true")
