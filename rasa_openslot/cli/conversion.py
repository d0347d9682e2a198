"""Decide what becomes of each component of a stock pipeline."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from rasa_openslot.cli.config_text import Entry
from rasa_openslot.cli.terminal import listing
from rasa_openslot.errors import OpenSlotError
from rasa_openslot.tagging.options import ExtractorOptions

EXTRACTOR, RESOLVER, POLICY = "OpenSlotExtractor", "KeyResolver", "CarryoverPolicy"

_INTENTS, _ENTITIES = "intent_classification", "entity_recognition"
# The components whose work the extractor can take over, and that work.
REPLACEABLE = {
    "DIETClassifier": (_INTENTS, _ENTITIES),
    "CRFEntityExtractor": (_ENTITIES,),
    "MitieEntityExtractor": (_ENTITIES,),
    "LogisticRegressionClassifier": (_INTENTS,),
    "SklearnIntentClassifier": (_INTENTS,),
    "MitieIntentClassifier": (_INTENTS,),
}
_JOBS = {**REPLACEABLE, EXTRACTOR: (_INTENTS, _ENTITIES)}
_DIET_OPTIONS_KEPT = {option.name for option in fields(ExtractorOptions)} - {_INTENTS, _ENTITIES}
_DENSE = {"ConveRTFeaturizer", "LanguageModelFeaturizer", "MitieFeaturizer", "SpacyFeaturizer"}
_FEATURIZERS = _DENSE | {"CountVectorsFeaturizer", "LexicalSyntacticFeaturizer", "RegexFeaturizer"}
_READS_NO_FEATURES = {
    EXTRACTOR,
    RESOLVER,
    "DucklingEntityExtractor",
    "EntitySynonymMapper",
    "FallbackClassifier",
    "KeywordIntentClassifier",
    "MitieEntityExtractor",
    "MitieNLP",
    "RegexEntityExtractor",
    "SpacyEntityExtractor",
    "SpacyNLP",
}


@dataclass
class Conversion:
    """A pipeline on its way to the new one, with a sentence for each change."""

    entries: list[Entry]
    notes: list[str] = field(default_factory=list)


def new_entry(name: str, **options: Any) -> Entry:
    return Entry({"name": f"rasa_openslot.{name}", **options})


def convert_pipeline(
    entries: Sequence[Entry], also_replace: Collection[str] = (), end_to_end: bool = False
) -> Conversion:
    """Put the extractor in DIET's place, drop what only DIET needed, and add the resolver.

    `end_to_end` says that stories hold raw text, for which TEDPolicy reads every featurizer.
    """
    conversion = Conversion(list(entries))
    names = {entry.name for entry in entries}
    if others := set(also_replace) - REPLACEABLE.keys():
        raise OpenSlotError(
            f"{EXTRACTOR} cannot replace {min(others)}, only {listing(list(REPLACEABLE))}."
        )
    if EXTRACTOR not in names and (absent := set(also_replace) - names):
        raise OpenSlotError(f"The pipeline has no {min(absent)} to replace.")
    if replaced := names & {"DIETClassifier", *also_replace}:
        _put_extractor(conversion, replaced)
        if end_to_end:
            conversion.notes.append("The featurizers stay: end-to-end stories need them.")
        else:
            _drop_featurizers(conversion)
    if RESOLVER not in names:
        _add_resolver(conversion)
    if rivals := sorted((names - replaced) & REPLACEABLE.keys()):
        options = " ".join(f"--replace {name}" for name in rivals)
        conversion.notes.append(f"To replace {listing(rivals)} with {EXTRACTOR}, add {options}")
    return conversion


def _put_extractor(conversion: Conversion, replaced: set[str]) -> None:
    """One extractor does every job that any of the replaced components did."""
    merged = [entry for entry in conversion.entries if entry.name in {*replaced, EXTRACTOR}]
    heir = min(merged, key=lambda entry: (entry.name != EXTRACTOR, entry.name != "DIETClassifier"))
    settings = new_entry(EXTRACTOR).settings
    if heir.name == EXTRACTOR:
        settings = dict(heir.settings)
    for entry in merged:
        if entry.name == "DIETClassifier":
            for option in filter(_DIET_OPTIONS_KEPT.__contains__, entry.settings):
                settings.setdefault(option, entry.settings[option])
    for job in (_INTENTS, _ENTITIES):
        if not any(job in _JOBS[entry.name] and entry.settings.get(job, True) for entry in merged):
            settings[job] = False
        elif not settings.get(job, True):
            del settings[job]

    conversion.entries = [
        Entry(settings, entry.origin) if entry is heir else entry
        for entry in conversion.entries
        if entry is heir or entry not in merged
    ]
    conversion.notes.append(f"{EXTRACTOR} replaces {listing(sorted(replaced))}.")


def _drop_featurizers(conversion: Conversion) -> None:
    kept, dropped, readers = [], set(), set()
    for at, entry in enumerate(conversion.entries):
        needed_by = {later.name for later in conversion.entries[at + 1 :] if _reads(later, entry)}
        if _is_stock(entry) and entry.name in _FEATURIZERS and not needed_by:
            dropped.add(entry.name)
        else:
            kept.append(entry)
            readers |= needed_by
    for library in ("Spacy", "Mitie"):
        users = [each for each in kept if each.name.startswith(library) or not _is_stock(each)]
        if [user.name for user in users] == [f"{library}NLP"]:
            kept.remove(users[0])
            dropped.add(users[0].name)

    aliases = [entry.settings.get("alias") for entry in kept]
    for entry in kept:
        if entry.name == EXTRACTOR:
            chosen = entry.settings.pop("featurizers", None) or []
            if left := [alias for alias in chosen if alias in aliases]:
                entry.settings["featurizers"] = left
    conversion.entries = kept
    if dropped:
        conversion.notes.append(f"Removed, as nothing else needs them: {listing(sorted(dropped))}.")
    if readers:
        conversion.notes.append(f"Featurizers stay for {listing(sorted(readers))}.")


def _is_stock(entry: Entry) -> bool:
    module = str(entry.settings["name"]).rpartition(".")[0]
    return module.partition(".")[0] in ("", "rasa", "rasa_openslot")


def _reads(reader: Entry, featurizer: Entry) -> bool:
    """Whether `reader` may use what `featurizer` makes. An unknown component may use anything."""
    if featurizer.name not in _FEATURIZERS or reader.name.endswith(("Featurizer", "Tokenizer")):
        return False
    if not _is_stock(reader):
        return True
    chosen = reader.settings.get("featurizers")
    selected = not chosen or featurizer.settings.get("alias") in chosen
    if reader.name == "CRFEntityExtractor":
        features = [name for at in reader.settings.get("features") or [["pattern"]] for name in at]
        if featurizer.name in _DENSE:
            return selected and "text_dense_features" in features
        return featurizer.name == "RegexFeaturizer" and "pattern" in features
    if reader.name == "SklearnIntentClassifier":
        return featurizer.name in _DENSE
    return selected and reader.name not in _READS_NO_FEATURES


def _add_resolver(conversion: Conversion) -> None:
    """The resolver follows everything that makes or changes entities."""
    makers = [
        at
        for at, entry in enumerate(conversion.entries)
        if entry.name.endswith(("Extractor", "SynonymMapper")) or not _is_stock(entry)
    ]
    conversion.entries.insert(max(makers, default=len(conversion.entries)) + 1, new_entry(RESOLVER))
    conversion.notes.append(f"{RESOLVER} is added. Give it your lists under `knowledge_bases`.")
