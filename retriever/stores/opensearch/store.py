"""An index on a cluster: an alias that points at the indices of the live generation."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress

from ....errors import ForteError
from ..format1.cluster import ClusterSnapshot
from ..protocol import (
    DEFAULT_LAYOUT,
    FORMAT,
    DamagedManifest,
    Layout,
    Outdated,
    Preceded,
    Settings,
    Snapshot,
    Vanished,
    View,
)
from ..settings import read_settings
from . import models
from .address import parse_address
from .aliases import INDEX_NAME, Live, adopt, find_live, metadata, move_alias, reject, undecided
from .client import Client, Json
from .generation import PARTS, Generation, amend, create, new_generation
from .snapshot import OpenSearchSnapshot
from .writer import OpenSearchWriter


class OpenSearchStore:
    def __init__(self, location: str) -> None:
        self._address = parse_address(location)
        self.location = str(self._address)
        self._client = Client(self._address)
        self._name = self._address.name
        self._settings: dict[str, Settings] = {}  # by generation

    def exists(self) -> bool:
        return find_live(self._client) is not None

    @contextmanager
    def snapshot(self) -> Iterator[Snapshot]:
        live = find_live(self._client)
        if live and live.recorded.get("format") == 1:
            yield ClusterSnapshot(self._client, f"{live.name}-forte-{live.id}", live.recorded)
        else:
            yield OpenSearchSnapshot(self._client, *self._opened(live))

    @contextmanager
    def view(self) -> Iterator[View]:
        yield OpenSearchSnapshot(self._client, *self._opened(find_live(self._client)))

    @contextmanager
    def writer(
        self,
        fresh: Settings | None = None,
        layout: Layout = DEFAULT_LAYOUT,
        job: str = "",
        *,
        replace: bool = True,
    ) -> Iterator[OpenSearchWriter]:
        live = find_live(self._client)
        if live and not replace:
            raise Preceded(self.location)
        with (
            self._adding(live, layout)
            if fresh is None
            else self._replacing(live, fresh, layout, job) as writer
        ):
            yield writer

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _adding(self, live: Live | None, layout: Layout) -> Iterator[OpenSearchWriter]:
        live = self._required(live)
        generation, settings = self._opened(live)
        if not generation.fits(layout):
            raise ForteError(f"{self.location} was made with other shards or replicas; add --replace")
        adopt(self._client, live, generation)
        self._conclude(generation)  # From here on it is no longer what its job alone made.
        with closing(OpenSearchWriter(self._client, generation, settings)) as writer:
            yield writer
            writer.finish()

    @contextmanager
    def _replacing(
        self, live: Live | None, settings: Settings, layout: Layout, job: str
    ) -> Iterator[OpenSearchWriter]:
        unfinished = self._unfinished(job)
        if live:  # With none, the other drafts may be first builds under way. The first to publish ends them.
            self._discard(self._made_here() - {live.id, unfinished.id if unfinished else ""})
        generation = unfinished or new_generation(self._client, settings, layout)
        is_published = False

        def after_first_write() -> None:
            nonlocal generation, is_published
            if job:
                generation = amend(self._client, generation, job=job)
            if live is None:  # With nothing to replace, what is written can be kept and searched at once.
                generation, is_published = self._publish(generation, live), True

        try:
            if not unfinished:
                generation = create(self._client, generation)
                for model in settings.all_models:
                    models.upload(self._client, generation.write_alias("models"), model)
            with closing(OpenSearchWriter(self._client, generation, settings)) as writer:
                writer.after_first_write = after_first_write
                yield writer
                writer.finish()
            generation = self._publish(generation, live)
        except BaseException as error:
            is_overtaken = False
            with suppress(ForteError):  # The first fault is the one to report.
                now = _id(find_live(self._client))
                is_overtaken = now not in (_id(live), generation.id)
                if is_overtaken or isinstance(error, Vanished) or not generation.job:
                    self._discard([generation.id])
            if not is_overtaken or not isinstance(error, ForteError):
                raise
            if live or is_published:
                raise self._overtaken() from error
            raise Preceded(self.location) from error
        self._conclude(generation)

    def _conclude(self, generation: Generation) -> None:
        """Delete what a live generation replaced, and mark it finished. Every writer does this."""
        if generation.replaces:
            self._discard([generation.replaces])
        if generation.replaces or generation.job:
            amend(self._client, generation, job="", replaces="")

    def _unfinished(self, job: str) -> Generation | None:
        """The generation that this job began, if all its indices are still there."""
        indices = metadata(self._client, f"{self._name}-forte-*") if job else {}
        for recorded in indices.values():
            if [recorded.get(key) for key in ("job", "name", "format")] == [job, self._name, FORMAT]:
                generation = Generation.read(recorded)
                if all(generation.index_name(part) in indices for part in PARTS):
                    return generation
        return None

    def _required(self, live: Live | None) -> Live:
        if live is None:
            raise ForteError(f"there is no index at {self.location}; build one with `forte index`")
        return live

    def _opened(self, found: Live | None) -> tuple[Generation, Settings]:
        live = self._required(found)
        if live.recorded.get("format") == 1:
            raise Outdated
        try:
            # The indices' names say where they are, since a restored copy's metadata names the original.
            generation = Generation.read(live.recorded)._replace(name=live.name, id=live.id)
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
                models=tuple(models.obtain(self._client, index, checksum) for checksum in checksums),
                text_model=models.obtain(self._client, index, text) if text else None,
            )
            self._settings = {generation.id: known}
        return generation, settings._replace(models=known.models, text_model=known.text_model)

    def _publish(self, generation: Generation, replaced: Live | None) -> Generation:
        """Make it the live generation, unless another has taken the place of `replaced` meanwhile."""
        # The drafts are listed first, so that one which is published meanwhile is either a rival or live.
        rivals = self._made_here() & undecided(self._client)
        live = find_live(self._client)
        if _id(live) == generation.id:
            return generation
        if _id(live) != _id(replaced):
            raise self._overtaken()
        if live:
            generation = amend(self._client, generation, replaces=live.id)
        rivals -= {generation.id, _id(live)}
        move_alias(self._client, live, generation, rivals)
        self._discard(rivals)
        return generation

    def _overtaken(self) -> Vanished:
        return Vanished(f"another build replaced {self.location} meanwhile, so this one is dropped")

    def _made_here(self) -> set[str]:
        """The ids of the generations whose own metadata gives this name."""
        return {
            id
            for _, id, recorded in self._indices()
            if (recorded.get("name"), recorded.get("id")) == (self._name, id)
        }

    def _discard(self, ids: Iterable[str]) -> None:
        """Delete these generations, but for the live one."""
        if not (doomed := set(ids)):
            return
        for id in doomed - {_id(find_live(self._client))}:
            reject(self._client, id)  # Or its builder might publish it just before it is deleted.
        doomed.discard(_id(find_live(self._client)))
        for index, id, _ in self._indices():
            if id in doomed:
                with suppress(Vanished):  # Its own builder may be deleting it too.
                    self._client.request("DELETE", f"/{index}")

    def _indices(self) -> Iterator[tuple[str, str, Json]]:
        """The name, the generation's id and the metadata of each index that is named as one of ours."""
        for index, recorded in metadata(self._client, f"{self._name}-forte-*").items():
            if (found := INDEX_NAME.fullmatch(index)) and found["name"] == self._name:
                yield index, found["id"], recorded


def _id(live: Live | None) -> str:
    return live.id if live else ""
