"""The steps from one file to its observations, each run by a worker."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from castlist.core.errors import UnreadableError
from castlist.core.observations import Observations, Speakers, Speech
from castlist.core.progress import Progress
from castlist.core.span import Span
from castlist.core.text import Mention, Text
from castlist.models.folder import Models
from castlist.models.spec import ModelError, Role
from castlist.scan import tasks
from castlist.scan.jobs import Call, Steps, batched

log = logging.getLogger(__name__)

PATIENCE = 180.0
"""Seconds that any call may take before it counts as hung, besides what its size earns it."""
_SLOWEST_READ = 1e6
"""Bytes a second."""
_SLOWEST_PLAY = 20
"""Seconds of work for a second of recording."""
_SOUNDS_SHARE = 0.2
"""Of the work on a video."""
_FOR_PICTURES: tuple[Role, ...] = ("face_detector", "face_embedder", "text_finder", "text_reader")
_TEXTS_A_CALL = 256
_REPEATING = ("folder", "keyword", "people")
"""The sources whose texts recur from file to file, and so are read once a scan."""


def patience(size: int) -> float:
    return PATIENCE + size / _SLOWEST_READ


def patience_to_play(seconds: float) -> float:
    return PATIENCE + _SLOWEST_PLAY * seconds


def one(function: Callable[[], Any], seconds: float) -> Steps[Any]:
    """The result of one call. Its failure is raised."""
    (result,) = yield [Call(function, seconds)]
    if isinstance(result, UnreadableError):
        raise result
    return result


class Observer:
    """Fetches each model here, once, so that workers neither race for it nor seem to hang."""

    def __init__(self, models: Models, progress: Progress) -> None:
        self.models, self._progress = models, progress
        self._fetched: set[Role] = set()
        self._repeating: dict[Text, list[Mention] | UnreadableError] = {}

    def _need(self, *roles: Role) -> None:
        for role in roles:
            if role not in self._fetched:
                self.models.fetch_all(role, self._progress)
                self._fetched.add(role)

    def need_for_pictures(self) -> None:
        self._need(*_FOR_PICTURES)

    @cached_property
    def _hears_overlap(self) -> bool:
        """A machine that was set up for use without the hub may lack the segmenter."""
        models = self.models
        role: Role = "speaker_segmenter"
        absent, voices = models.to_download(role), models.describe("voice_embedder").path
        cause = f"{models.folder} has no {role}. `castlist models --output` adds it"
        if not (absent and models.folder and voices and voices.is_relative_to(models.folder)):
            try:
                self._need(role)
            except ModelError as error:
                if not absent:
                    raise
                cause = str(error)
            else:
                return True
        log.warning("Of two people who speak at once, only one will be found: %s", cause)
        return False

    def photos(
        self, photos: Sequence[tuple[Path, int]], size: int
    ) -> Steps[list[Observations | UnreadableError]]:
        if photos:
            self.need_for_pictures()
        return (yield from batched(partial(tasks.look, self.models), photos, patience(size)))

    def backs(self, paths: Sequence[Path]) -> Steps[list[tuple[Text, ...] | UnreadableError]]:
        if not paths:
            return []
        self._need("text_finder", "text_reader")
        return (yield from batched(partial(tasks.read_backs, self.models), paths, 2 * PATIENCE))

    def recording(
        self, path: Path, size: int, done: Callable[[float], None]
    ) -> Steps[Observations]:
        """`done` is told each share of the file that is finished. A failed chunk is left out."""
        shape, problems, spans = yield from one(partial(tasks.plan, path), patience(size))
        self._need("speech_detector", "voice_embedder")
        if video := shape.kind == "video":
            self.need_for_pictures()

        def calls(observe: Callable[[Span], Any], spans: list[Span], share: float) -> list[Call]:
            advance = partial(done, share / len(spans))
            return [Call(partial(observe, s), patience_to_play(s.duration), advance) for s in spans]

        hear = partial(tasks.play, self.models, path, shape, overlap=self._hears_overlap)
        results = yield calls(hear, spans, _SOUNDS_SHARE if video else 1)
        if video:
            from castlist.scan import recording

            spoken = recording.spoken_in([c for c in results if isinstance(c, recording.Chunk)])
            watch = partial(recording.watch_chunk, self.models, path, spoken=spoken)
            results += yield calls(watch, recording.chunks(shape, picture=True), 1 - _SOUNDS_SHARE)
        failed = [str(each) for each in results if isinstance(each, UnreadableError)]
        chunks = [each for each in results if not isinstance(each, UnreadableError)]
        if failed and not any(chunk.speech or chunk.trails for chunk in chunks):
            raise UnreadableError(failed[0])
        seen: Observations = yield from one(partial(tasks.join, shape, chunks), patience(size))
        lost = [f"a part {cause}" for cause in failed]
        causes = tuple(dict.fromkeys([*problems, *seen.problems, *lost]))
        return replace(seen, problems=causes, partial=bool(failed))

    def speakers(
        self, speech: Speech, forgotten: Sequence[Span], count: int | None
    ) -> Steps[tuple[Speech, Speakers]]:
        calibration = self.models.calibration("voice_embedder")
        call = partial(tasks.cut_turns, speech, forgotten, calibration, count)
        result: tuple[Speech, Speakers] = yield from one(call, PATIENCE + len(speech.windows))
        return result

    def mentions(self, texts: Iterable[Text]) -> Steps[dict[Text, list[Mention] | UnreadableError]]:
        from castlist.names.mentions import needs_tagger
        from castlist.names.role_reader import reading_roles

        found: dict[Text, list[Mention] | UnreadableError] = {}
        unread = []
        for text in dict.fromkeys(texts):
            if text in self._repeating:
                found[text] = self._repeating[text]
            else:
                unread.append(text)
        read = partial(tasks.read_names, self.models)
        for start in range(0, len(unread), _TEXTS_A_CALL):
            some = unread[start : start + _TEXTS_A_CALL]
            if needs_tagger(some):
                self._need(*reading_roles(self.models))
                found.update(zip(some, (yield from batched(read, some, 2 * PATIENCE)), strict=True))
            else:
                found.update(zip(some, read(some), strict=True))
        self._repeating.update({text: found[text] for text in unread if text.source in _REPEATING})
        return found
