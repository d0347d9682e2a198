import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.knowledge.wordnet import WordNet
from rasa_openslot.text.names import fold, phrases, same_name


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("São Paulo", "SAO  PAULO"),
        ("Łódź", "lodz"),
        ("Straße", "STRASSE"),
        ("İzmir", "izmir"),
        ("McDonald’s", "mcdonalds"),
        ("AC/DC", "ac dc"),
        ("Marks & Spencer", "marks and spencer"),
    ],
)
def test_case_accents_and_punctuation_do_not_tell_names_apart(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(
    ("one", "other"), [("C", "C++"), ("C++", "C#"), ("007", "7"), ("पुणे", "पण")]
)
def test_different_names_stay_different(one, other):
    assert fold(one) != fold(other)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.text("abÉ 7-&.,周三पु", max_size=30))
def test_a_phrase_is_folded_as_its_text_would_be(text):
    for start, end, folded in phrases(text, 4):
        assert folded == fold(text[start:end])


def test_a_name_is_found_before_a_possessive_and_in_unspaced_text():
    assert {"mia", "mias"} <= {phrase.folded for phrase in phrases("Mia's phone", 2)}
    assert (3, 5, fold("成都")) in phrases("周三在成都开会", 2)


def test_types_equal_entity_names_up_to_case_and_plural():
    for kind, entity in [("cities", "city"), ("People", "person"), ("Bus Stops", "bus_stop")]:
        assert same_name(kind, entity)
    assert not same_name("cities", "citizen")


def test_wordnet_knows_kinds_and_instances():
    wordnet = WordNet.load()
    assert "city" in wordnet.hypernyms("seattle")
    assert wordnet.kinds("spaniels") & set(wordnet.senses("animal"))
    assert wordnet.hypernyms("spotify") == []
    assert len(wordnet.hypernyms("washington")) <= 9
