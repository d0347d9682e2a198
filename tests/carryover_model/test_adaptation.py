"""Labels, storage, and bots whose language the model cannot read."""

import shutil

from rasa_openslot.carryover.model.decider import CarryoverModel
from rasa_openslot.carryover.situation import LabelledSituation, Outcome
from tests.carryover_model.situations import OSLO, hotel, said, turn, values


def shipment(message, city="Turku"):
    return turn(message, "ship", ["origin"], [said("weather_city", city, "ask_weather")])


def test_a_label_holds_for_other_values_and_words_but_not_against_a_rejection(model):
    assert values(model, shipment("send a parcel")) == {"origin": None}
    adapted = model.adapt([LabelledSituation(shipment("", "Lima"), {"origin": "Lima"})])
    assert values(adapted, shipment("send a parcel")) == {"origin": "Turku"}
    assert values(adapted, shipment("send a parcel from somewhere else")) == {"origin": None}
    assert values(model, shipment("send a parcel")) == {"origin": None}


def test_a_label_can_teach_the_model_to_ask(model):
    adapted = model.adapt([LabelledSituation(hotel("find a hotel"), {"hotel_city": None})])
    assert values(adapted, hotel("I need a hotel")) == {"hotel_city": None}


def test_a_drop_that_the_words_explain_leaves_the_prior_alone(model):
    adapted = model.adapt([LabelledSituation(hotel("a hotel elsewhere"), {"hotel_city": None})])
    assert adapted.decide(hotel("I need a hotel")) == model.decide(hotel("I need a hotel"))


def test_a_saved_model_decides_alike_once_its_folder_is_gone(model, encoder, tmp_path):
    adapted = model.adapt([LabelledSituation(shipment(""), {"origin": "Turku"})])
    adapted.save(tmp_path / "model")
    loaded = CarryoverModel.load(tmp_path / "model", encoder)
    shutil.rmtree(tmp_path / "model")
    for situation in (shipment("send a parcel"), hotel("a hotel there")):
        assert loaded.decide(situation) == adapted.decide(situation)


def test_in_another_language_nothing_is_carried_on_a_guess(encoder, tmp_path):
    german = CarryoverModel.shipped(encoder, "de")
    assert values(german, hotel("")) == {"hotel_city": None}
    german.adapt([LabelledSituation(hotel(""), {"hotel_city": "Oslo"})]).save(tmp_path)
    taught = CarryoverModel.load(tmp_path, encoder)
    assert values(taught, hotel("")) == {"hotel_city": "Oslo"}
    assert values(taught, hotel("ein Hotel woanders")) == {"hotel_city": None}
    for rerun, outcome in ((False, Outcome.KEEP), (True, Outcome.DROP)):
        situation = turn("und morgen?", "ask_weather", ["weather_city"], OSLO, rerun=rerun)
        assert taught.decide(situation)[0].outcome is outcome
