"""Reading the listed slots, the forms and the responses from the domain."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from rasa.shared.core.constants import DEFAULT_CATEGORICAL_SLOT_VALUE
from rasa.shared.core.domain import Domain
from rasa.shared.core.slot_mappings import SlotMapping
from rasa.shared.core.slots import FloatSlot, Slot

from rasa_openslot.carryover.bot import Bot, Form, SlotSpec, Variation
from rasa_openslot.components.carryover.events import is_question

_PLACEHOLDER = re.compile(r"{([^\n{}]+?)}")
_FILLED_PARTS = ("text", "image", "custom", "buttons", "attachment", "quick_replies")


def describe(
    domain: Domain,
    forms: Mapping[str, Any],
    responses: Mapping[str, Any],
    listed: Collection[str],
) -> Bot:
    """The bot without its steps. The training domain lacks forms' slots and responses' texts."""
    slots = [slot for slot in domain.slots if slot.name in listed]
    declared = domain.as_dict().get("slots", {})
    variations: dict[str, list[Variation]] = defaultdict(list)
    for name, given in responses.items():
        # `utter_faq/hours` is one of the answers of the action `utter_faq`.
        variations[name.partition("/")[0]] += [_variation(name, one, listed) for one in given]
    return Bot(
        slots={slot.name: _slot(slot, declared.get(slot.name, {})) for slot in slots},
        forms={name: _form(name, form or {}, slots, responses) for name, form in forms.items()},
        responses={
            name: tuple(dict.fromkeys(found))
            for name, found in variations.items()
            if any(variation.prints or variation.conditions for variation in found)
        },
        custom_actions=tuple(name for name in domain.user_actions if name not in variations),
    )


def _slot(slot: Slot, declared: Mapping[str, Any]) -> SlotSpec:
    read = [mapping for mapping in slot.mappings if mapping["type"] == "from_entity"]
    outside_forms = [mapping for mapping in read if None in _loops(mapping)]
    bounds = None
    # Rasa's default range of 0 to 1 only scales the feature: it is no limit that the author set.
    if isinstance(slot, FloatSlot) and {"min_value", "max_value"} & declared.keys():
        bounds = (slot.min_value, declared.get("max_value", float("1e300")))
    allowed = declared.get("values") or () if slot.type_name == "categorical" else ()
    return SlotSpec(
        name=slot.name,
        type=slot.type_name,
        allowed=tuple(str(v) for v in allowed if v not in (None, DEFAULT_CATEGORICAL_SLOT_VALUE)),
        bounds=bounds,
        initial=slot.initial_value,
        influences=slot.has_features(),
        entities=tuple(dict.fromkeys(mapping["entity"] for mapping in read)),
        intents=tuple(
            dict.fromkeys(i for m in outside_forms for i in SlotMapping.to_list(m.get("intent")))
        ),
    )


def _loops(mapping: Mapping[str, Any]) -> list[str | None]:
    """The forms in which a mapping applies; None stands for outside any."""
    return [condition.get("active_loop") for condition in mapping.get("conditions") or [{}]]


def _form(
    name: str, form: Mapping[str, Any], listed: list[Slot], responses: Collection[str]
) -> Form:
    all_required = form.get("required_slots") or ()
    required = [slot.name for slot in listed if slot.name in all_required]
    optional = [
        slot.name
        for slot in listed
        if slot.name not in required and any(name in _loops(m) for m in slot.mappings)
    ]
    questions = (
        next((r for r in (f"utter_ask_{name}_{slot}", f"utter_ask_{slot}") if r in responses), "")
        for slot in all_required
    )
    return Form(tuple(required), (*required, *optional), tuple(filter(None, questions)))


def placeholders(variation: Mapping[str, Any]) -> set[str]:
    """The slots that one variation of a response prints."""
    texts = (text for part in _FILLED_PARTS for text in _texts(variation.get(part)))
    return {slot for text in texts for slot in _PLACEHOLDER.findall(text)}


def _variation(name: str, given: Mapping[str, Any], listed: Collection[str]) -> Variation:
    printed = {slot for slot in placeholders(given) if slot in listed}
    conditions = given.get("condition") or ()
    known = [(c["name"], _hashable(c.get("value"))) for c in conditions if c["name"] in listed]
    return Variation(
        prints=tuple(sorted(printed)),
        conditions=tuple(known),
        conditional=bool(conditions),
        certain=len(known) == len(conditions) and "/" not in name,
        channel=given.get("channel"),
        asks=is_question(name, given.get("text") or "", given),
    )


def _hashable(value: Any) -> Any:
    return value if isinstance(value, str | int | float | None) else str(value)


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield part
    elif isinstance(part, Mapping | list):
        for item in part.values() if isinstance(part, Mapping) else part:
            yield from _texts(item)
