"""What a listener knows in a simulated conversation, and what a message makes them assume."""

from dataclasses import dataclass, replace

from pretraining.carryover.catalogue import Field, Task
from pretraining.carryover.wording import PLACES

SUBJECTS = ("item", "identifier", "account", "person", "venue", "country")
FILTERS = ("choice", "level", "money", "quantity", "flag", "duration", "text")
UNSURE = object()  # people would differ, so there is no label
_INTERCHANGEABLE = ("date", "time", "party", "person", "email", "phone")


@dataclass(frozen=True)
class Fact:
    """A value that came up in the task numbered `episode`."""

    episode: int
    task: Task
    field: Field
    value: str


def fit(wanted: Field, offered: Field) -> int:
    """How well a value of `offered` serves `wanted` when the user refers to it; 0 is not at all."""
    want, offer = wanted.concept, offered.concept
    if (want.name, offer.kind) in (("address", "venue"), ("address", "city"), ("area", "city")):
        personal = {wanted.role, offered.role} & {"own"} or offered.role == "from"
        return 0 if personal or wanted.noun == "district" else 2 if offer.kind == "venue" else 1
    alike = want.kind == offer.kind and want.kind in _INTERCHANGEABLE
    if want is not offer and (not alike or "period" in (want.name, offer.name)):
        return 0
    if offered.role in ("from", "end", "own") and wanted.role != offered.role:
        return int(want.kind in ("account", "email", "phone"))
    if wanted.role == "end" and offered.role != "end":
        return 0
    return 3 + (want is offer) + (wanted.noun == offered.noun)


class Memory:
    """The tasks done so far, and their values."""

    def __init__(self) -> None:
        self.done: list[Task] = []
        self.facts: list[Fact] = []
        self.held: dict[str, Fact] = {}  # by slot

    def note(self, field: Field, value: str) -> Fact:
        """Remember a value of the latest task."""
        self.facts.append(Fact(len(self.done), self.done[-1], field, value))
        return self.facts[-1]

    def antecedent(self, field: Field, onward: bool = False) -> Fact | None:
        """What a reference means: the best fit of the latest task that has one.

        With `onward`, as in "from there", a starting point is where the user last went.
        """
        wanted = replace(field, role="plain") if onward else field
        fitting = [fact for fact in self.facts if fit(wanted, fact.field)]
        if field.concept.kind != "city":
            fitting = [fact for fact in fitting if fact.field.concept.kind != "city"] or fitting
        best = max(
            fitting,
            key=lambda f: (f.episode, fit(wanted, f.field), f.field.role == wanted.role),
            default=None,
        )
        if best and (field.concept.kind, best.field.concept.kind) == ("address", "venue"):
            # An earlier task may have given the venue's address.
            episodes = {fact.episode for fact in self.facts if fact.value == best.value}
            known = (
                f for f in fitting if f.episode in episodes and f.field == Field(field.concept)
            )
            return next(known, best)
        return best

    def in_role(self, field: Field, role: str) -> Fact | None:
        """The latest value of the field's concept that had `role`: a home town, an origin."""
        wanted = field.concept, role
        facts = (f for f in reversed(self.facts) if (f.field.concept, f.field.role) == wanted)
        return next(facts, None)

    def assumed_again(self, task: Task, field: Field, own: Fact | None) -> object:
        """What a second run takes for granted: nothing, but for a town that came up since."""
        latest = self.antecedent(field)
        if field.role == "own":
            return UNSURE
        if not latest or latest.task is task or latest.episode < len(self.done):
            return None
        if field.concept.kind == "city" and field.role == "plain" and own:
            moved = latest.value != own.value and task.local and latest.task.local
            return latest if moved else UNSURE
        return UNSURE if field.concept.kind in PLACES else None

    def assumed(self, task: Task, field: Field, own: Fact | None, new_subject: bool) -> object:
        """What a request that is silent on `field` takes for granted: a `Fact`, None or UNSURE."""
        kind, latest = field.concept.kind, self.antecedent(field)
        if field.role == "own":
            return own or (UNSURE if latest and latest.field.role == "own" else None)
        if latest is None:
            return UNSURE if own else None
        recent, related = latest.episode == len(self.done), latest.task.domain == task.domain
        if latest.field.concept.kind == "city" and kind != "address" and field.role != "from":
            onward = field.role == "to" and latest.field.role == "to"
            local = task.local and (latest.task.local or own is latest)
            return latest if local and not onward else UNSURE
        if kind == "address" and field.role != "from":
            arrived = latest.field.role == "to" or latest.field.concept.kind == "city"
            return UNSURE if own else None if arrived else latest if recent else UNSURE
        # Nobody is paid or written to on a guess, and no money or file is moved on one.
        routed = field.role in ("from", "to") and kind not in PLACES
        if task.transaction and (kind == "person" or routed):
            return UNSURE if own is latest and related else None
        if own is latest and related:  # The slot was last used by this task or by a sister.
            if new_subject and task.fields[0].concept.kind in SUBJECTS:
                return None if kind in FILTERS or latest.task is not task else UNSURE
            stays = kind in SUBJECTS or (recent and (latest.task is not task or kind in FILTERS))
            return latest if stays else UNSURE
        if related and recent and not new_subject:
            return latest if kind in SUBJECTS else UNSURE
        if kind in ("date", "party") and latest.task.local and task.is_outing:
            return None if own or field.role != "plain" else UNSURE
        return UNSURE if related and kind in SUBJECTS else None
