"""What the policy reports about a turn."""

from dataclasses import dataclass, field
from typing import Any, Literal

METADATA_KEY = "openslot"

Authority = Literal["model", "story", "lifetime", "option", "form", "guard", "session"]


@dataclass(frozen=True)
class Decision:
    """The outcome for one slot. An empty one that stays empty is kept, unless `rejected`."""

    slot: str
    outcome: Literal["keep", "carry", "drop"]
    value: Any
    previous: Any
    reason: str  # names slots, never their values
    by: Authority
    confidence: float = 1.0
    source: str | None = None
    attribute: str | None = None
    rejected: bool = False  # the user's words turned down all earlier values for the slot

    @property
    def changes(self) -> bool:
        return self.outcome != "keep"

    def note(self) -> dict[str, Any]:
        """What the `SlotSet` records under `METADATA_KEY`."""
        return {
            "outcome": self.outcome,
            "source": self.source,
            "attribute": self.attribute,
            "confidence": round(float(self.confidence), 4),
            "reason": self.reason,
            "by": self.by,
            "rejected": self.rejected,
        }

    def __str__(self) -> str:
        """The decision without its values, so that it may be logged."""
        origin = f" from '{self.source}'" if self.source else ""
        return f"{self.outcome} '{self.slot}'{origin} ({self.confidence:.2f}): {self.reason}"


@dataclass(frozen=True)
class Mismatch:
    """A test story's `slot_was_set` that the policy does not bear out."""

    slot: str
    expected: Any
    actual: Any

    def __str__(self) -> str:
        return f"slot '{self.slot}': expected {self.expected!r}, but it is {self.actual!r}"


@dataclass(frozen=True)
class Report:
    """All that the policy made of one user message."""

    decisions: list[Decision] = field(default_factory=list)
    mismatches: list[Mismatch] = field(default_factory=list)
