"""Proposing which of a domain's slots are safe to list."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


def _words(text: str) -> re.Pattern[str]:
    """Matches any of these words or phrases, or its plural, in a slot's name."""
    return re.compile(rf"\b({'|'.join(text.split())})s?\b".replace("_", " ?"))


_CREDENTIALS = _words(
    r"\w*password passwd pwd pass pass_code pass_phrase pin pin_code otp totp mfa 2_fa \w*token "
    r"secret credential api_key access_key private_key cvv cvc security_(code|answer|question) "
    r"(verification|access|sms|login|confirmation)_code (card|cc)_(number|num|no|expiry) "
    r"auth authenticat\w+ authori[sz]\w+ verified logged_in signed_in login"
)
_IDENTITY = _words(
    r"(user|customer|cust|client|member|employee|patient|session|sender|account|tax|national)_id "
    r"user_name (my|first|last|full|customer|sur)_name ^name$ ^user$ e_mail phone telephone mobile "
    r"ssn social_security passport licen[sc]e_(number|no) dob birth\w* account_(number|num|no) "
    r"routing_(number|num|no) sort_code role permission admin"
)
_STAKES = _words(
    r"amount amt sum money total payment fee tip ^number$ handoff payee "
    r"recipient receiver beneficiary iban "
    r"\w*confirm\w* approv\w+ consent\w* agree\w* accept\w* continue"
)
_PAYMENT_FORM = _words(r"pay payment transfer money wire withdraw\w* deposit refund donat\w+")
_WORD_BREAK = re.compile(
    r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z])(?=\d)"
)
_YAML_WORDS = ("null", "true", "false")


@dataclass
class Proposal:
    """The slots to list, each with its options, and why the others are left out."""

    slots: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)

    def as_yaml(self, indent: int = 0) -> str:
        """The `slots` option, ready to paste."""
        lines = ["slots:"]
        for name, options in self.slots.items():
            plain = re.fullmatch(r"[^\W\d][\w-]*", name) and name.lower() not in _YAML_WORDS
            key = name if plain else json.dumps(name, ensure_ascii=False)
            lines.append(f"  {key}:" + (" {carry: false}" if options else ""))
        return "\n".join(" " * indent + line for line in lines)


def propose_slots(domain: Mapping[str, Any]) -> Proposal:
    """Sort the slots of a domain, given as its YAML's mapping, by their names and mappings."""
    in_payments = {
        slot
        for name, form in (domain.get("forms") or {}).items()
        if _PAYMENT_FORM.search(_spaced(name))
        for slot in (form or {}).get("required_slots") or ()
    }
    proposal = Proposal()
    for name, slot in (domain.get("slots") or {}).items():
        words = _spaced(name)
        mappings = (slot or {}).get("mappings") or ()
        kinds = {mapping.get("type") for mapping in mappings}
        if name in ("requested_slot", "session_started_metadata"):
            proposal.left_out[name] = "Rasa's own slot"
        elif _CREDENTIALS.search(words):
            proposal.left_out[name] = "looks like a credential"
        elif _IDENTITY.search(words):
            proposal.left_out[name] = "looks like the user's identity"
        elif not kinds - {"custom"}:
            proposal.left_out[name] = "set by actions"
        else:
            # Without an entity it is a yes or no, a choice of branch or a whole message.
            stays = _STAKES.search(words) or name in in_payments or "from_entity" not in kinds
            proposal.slots[name] = {"carry": False} if stays or slot.get("type") == "bool" else None
    return proposal


def _spaced(name: str) -> str:
    """`cardNumber` and `card_number` as `card number`, and `OTPCode2` as `otp code 2`."""
    return _WORD_BREAK.sub(" ", str(name)).lower().strip()
