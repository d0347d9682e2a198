import pytest

from rasa_openslot.cli.trial import run_trial
from rasa_openslot.errors import OpenSlotError
from rasa_openslot.tagging.examples import Example, Span
from tests.support import write_files

PROBE = """
    from rasa.engine.graph import GraphComponent
    from rasa.engine.recipes.default_recipe import DefaultV1Recipe as Recipe
    from rasa.shared.core.trackers import DialogueStateTracker
    from rasa.shared.nlu.training_data.message import Message
    from typing import List


    @Recipe.register(Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=False)
    class FormProbe(GraphComponent):
        @classmethod
        def create(cls, config, model_storage, resource, execution_context):
            return cls()

        def process(self, messages: List[Message], tracker: DialogueStateTracker) -> List[Message]:
            form = [tracker.active_loop_name, tracker.slots["requested_slot"].value]
            messages[0].set("form", form, add_to_output=True)
            return messages
"""
PIPELINE = [
    {"name": "WhitespaceTokenizer"},
    {"name": "CountVectorsFeaturizer"},
    {"name": "LogisticRegressionClassifier"},
    {"name": "CRFEntityExtractor", "L1_c": 0.001},
    {"name": "form_probe.FormProbe"},
    {"name": "FallbackClassifier", "threshold": 1.0},
]


def test_a_trial_trains_in_a_child_and_parses_here(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"form_probe.py": PROBE}))
    monkeypatch.syspath_prepend(tmp_path)
    train = [Example(text, "greet") for text in ("hello", "hello you", "hello [again](ok)")]
    train += [
        Example(f"fly to {city}", "fly", (Span(7, 7 + len(city), "city", "to"),))
        for city in ("Oslo", "Lima", "Graz", "Porto")
    ]
    test = [Example("  fly to Lima", "fly", (Span(9, 13, "city", "to"),), "city"), train[0]]
    # The importer would replace the examples with the files of the bot, which has none.
    config = {"pipeline": PIPELINE, "importers": [{"name": "MultiProjectImporter"}]}

    trial = run_trial(config, train, test, tmp_path / "trial")

    assert trial.predicted == test
    assert [each.parse["form"] for each in trial.predictions] == [["form", "city"], [None, None]]
    assert all(each.fell_back and 0.5 < each.confidence < 1 for each in trial.predictions)
    assert trial.training.archive_megabytes == trial.training.archive.stat().st_size / 1e6
    assert 200 < trial.training.peak_megabytes < 20_000
    assert not (tmp_path / ".rasa").exists()


def test_a_failed_training_gives_its_cause_and_no_traceback(tmp_path):
    config = {"pipeline": [{"name": "WhitespaceTokenizer"}, {"name": "CountVectorsFeaturiser"}]}
    with pytest.raises(
        OpenSlotError, match=r"failed: Can't load .*CountVectorsFeaturiser"
    ) as caught:
        run_trial(config, [Example("hi", "greet"), Example("bye", "bye")], [], tmp_path)
    assert "Traceback" not in str(caught.value)
