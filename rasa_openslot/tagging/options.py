"""The extractor's options."""

from dataclasses import dataclass, field

from rasa_openslot.errors import OpenSlotError

_SWITCHES = (
    "intent_classification",
    "entity_recognition",
    "renormalize_confidences",
    "light_house",
    "joint_training",
)


@dataclass
class ExtractorOptions:
    """What `config.yml` can set. `docs/extractor.md` describes each option."""

    pretrained: str | None = "auto"
    epochs: int = 300
    effort: float = 1.0
    random_seed: int | None = None
    intent_classification: bool = True
    entity_recognition: bool = True
    ranking_length: int = 10
    renormalize_confidences: bool = False
    split_entities_by_comma: bool | dict[str, bool] | None = None
    featurizers: list[str] = field(default_factory=list)
    device: str = "auto"
    long_term_attention: bool | None = None
    light_house: bool = True
    language_model: bool | None = None
    joint_training: bool = True

    def __post_init__(self) -> None:
        self.featurizers = self.featurizers or []
        splits = self.split_entities_by_comma
        flags = list(splits.values()) if isinstance(splits, dict) else [splits]
        checks = {
            "pretrained": (
                self.pretrained is None or (isinstance(self.pretrained, str) and self.pretrained),
                "auto, a model's name on the hub, a folder or null",
            ),
            "epochs": (type(self.epochs) is int and self.epochs > 0, "a whole number above 0"),
            "effort": (type(self.effort) in (int, float) and 0 < self.effort <= 100, "in (0, 100]"),
            "random_seed": (isinstance(self.random_seed, int | None), "a whole number"),
            "ranking_length": (type(self.ranking_length) is int, "a whole number"),
            "split_entities_by_comma": (
                all(isinstance(flag, bool | None) for flag in flags),
                "true, false, or a mapping from entities to true or false",
            ),
            "featurizers": (isinstance(self.featurizers, list), "a list of featurizers' aliases"),
            "device": (self.device in ("auto", "cpu", "cuda"), "auto, cpu or cuda"),
            **{
                name: (isinstance(getattr(self, name), bool | None), "true or false")
                for name in ("long_term_attention", "language_model")
            },
            **{name: (type(getattr(self, name)) is bool, "true or false") for name in _SWITCHES},
        }
        for name, (valid, expected) in checks.items():
            if not valid:
                raise OpenSlotError(
                    f"OpenSlotExtractor's option '{name}' is {getattr(self, name)!r}. "
                    f"It must be {expected}."
                )
        if not (self.intent_classification or self.entity_recognition):
            raise OpenSlotError(
                "OpenSlotExtractor has nothing to do. Set 'intent_classification' or "
                "'entity_recognition' to true, or remove the component."
            )
