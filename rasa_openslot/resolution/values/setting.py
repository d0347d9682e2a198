"""What a value's meaning depends on, besides its words."""

from dataclasses import dataclass
from datetime import date, datetime

from rasa_openslot.resolution.values.conventions import Conventions
from rasa_openslot.resolution.values.language import Language


@dataclass(frozen=True)
class Setting:
    language: Language
    conventions: Conventions
    now: datetime

    @property
    def today(self) -> date:
        return self.now.date()
