"""The conversations that `openslot explain` takes: typed messages, stories and saved trackers."""

import asyncio
import io
import json
import tarfile
import zlib
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from contextlib import closing, redirect_stderr
from pathlib import Path
from typing import Any, TypeVar

from rasa.shared.core.events import Event, deserialise_events
from rasa.shared.core.generator import TrackerWithCachedStates, TrainingDataGenerator
from rasa.shared.core.training_data.story_reader.yaml_story_reader import YAMLStoryReader
from rasa.shared.data import get_data_files
from rasa.shared.importers.utils import story_graph_from_paths
from rasa.utils.endpoints import EndpointConfig

from rasa_openslot.cli.timeline import Conversation, Turn, build_turns, quote
from rasa_openslot.errors import OpenSlotError

_SENDER = "openslot-explain"
_Result = TypeVar("_Result")


class NoActionServer(EndpointConfig):
    """Lets every custom action do nothing, so that explaining a transfer sends no money."""

    def __init__(self) -> None:
        super().__init__()
        self.skipped: set[str] = set()

    async def request(self, *args: Any, **kwargs: Any) -> dict[str, list]:
        self.skipped.add(kwargs["json"]["next_action"])
        return {"events": [], "responses": []}


class Model:
    """A trained bot. Its conversations stay in memory, out of the bot's tracker store."""

    def __init__(self, archive: Path, action_server: EndpointConfig) -> None:
        # These load TensorFlow, which a tracker can be read without.
        from rasa.core.agent import Agent

        from rasa_openslot.components.policy import CarryoverPolicy

        try:
            self.agent = Agent.load(archive, action_endpoint=action_server)
        except (tarfile.TarError, zlib.error, EOFError) as error:
            raise OpenSlotError(f"{archive} is not a whole model archive. Train again.") from error
        self.policy = CarryoverPolicy.of(self.agent)

    def turns(self, events: Iterable[Event], story: bool = False) -> list[Turn]:
        events = list(events)
        if self.policy is None:
            return build_turns(events, None, story)
        return build_turns(events, self.policy.explain(events, self.agent.domain, story), story)

    def talk(self, batches: Iterable[Sequence[str]]) -> Iterator[Turn]:
        """Hold one conversation, and yield a batch's turns before taking the next batch."""
        events: list[Event] = []
        shown = 0
        for batch in batches:
            for text in batch:
                events += self._send(text, with_opening=not events)
            turns = self.turns(events)
            yield from turns[shown:]
            shown = len(turns)

    def _send(self, text: str, with_opening: bool) -> list[Event]:
        """The events that a message adds. The store itself forgets sessions that have ended."""
        from rasa.core.channels.channel import UserMessage

        message = UserMessage(text, sender_id=_SENDER)
        _wait(self.agent.handle_message(message))
        events = list(_wait(self.agent.tracker_store.retrieve_full_tracker(_SENDER)).events)
        ids = [getattr(event, "message_id", None) for event in events]
        return events if with_opening else events[ids.index(message.message_id) :]

    def stories(self, path: Path, name: str | None) -> Iterator[Conversation]:
        for tracker in self._story_trackers(path, name):
            turns = self.turns(tracker.events, story=True)
            for turn in turns:
                turn.filled.clear()  # Rasa fills a story's slots with no regard to `intent` filters
                if turn.message.text:
                    _read_again(turn, _wait(self.agent.parse_message(turn.message.text)))
            yield Conversation(tracker.sender_id, turns)

    def _story_trackers(self, path: Path, name: str | None) -> list[TrackerWithCachedStates]:
        files = get_data_files(str(path), YAMLStoryReader.is_stories_file)
        generator = TrainingDataGenerator(
            story_graph_from_paths(files, self.agent.domain),
            self.agent.domain,
            remove_duplicates=False,
            use_story_concatenation=False,
            augmentation_factor=0,
        )
        with redirect_stderr(io.StringIO()):  # its progress bar
            trackers = generator.generate_story_trackers()
        if not trackers:
            raise OpenSlotError(f"{path} holds no story. Give a YAML file that has `stories:`.")
        chosen = [each for each in trackers if (name or "").casefold() in each.sender_id.casefold()]
        if not chosen:
            names = "; ".join(dict.fromkeys(tracker.sender_id for tracker in trackers))
            raise OpenSlotError(f"No story's name contains {name!r}. {path} has: {names}.")
        return chosen


def _wait(coroutine: Coroutine[Any, Any, _Result]) -> _Result:
    with closing(asyncio.new_event_loop()) as loop:
        return loop.run_until_complete(coroutine)


def _read_again(turn: Turn, parse: dict[str, Any]) -> None:
    """Show how the pipeline reads a story's message, and say so if the story has it otherwise."""

    def labels() -> list[str]:
        values = (
            f"{each.label} = {quote(turn.text[each.start : each.end])}" for each in turn.marks
        )
        return [turn.intent, *sorted(values)]

    written = labels()
    turn.parse = parse
    if turn.message.intent_name and labels() != written:
        turn.problems.append(
            f"The story has {', '.join(written)}. Slots are judged by that, as in `rasa test`."
        )


def read_tracker(path: Path) -> tuple[str, list[Event]]:
    """The name and the events of a tracker as Rasa's HTTP API gives it, or of a list of events."""
    cure = "Save the answer of `GET /conversations/<id>/tracker`."
    try:
        saved = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise OpenSlotError(f"{path} is not JSON: {error}. {cure}") from None
    tracker = saved if isinstance(saved, dict) else {"events": saved}
    try:
        events = deserialise_events(tracker["events"])
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise OpenSlotError(f"{path} has no list of Rasa `events`. {cure}") from error
    if not any(event.type_name == "user" for event in events):
        raise OpenSlotError(f"{path} holds no user message. {cure}")
    return str(tracker.get("sender_id") or path.name), events
