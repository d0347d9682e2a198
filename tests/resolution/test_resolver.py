"""The resolver, given what an extractor might say, right or wrong."""

import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.knowledge.library import Library
from rasa_openslot.knowledge.sources import parse_sources
from rasa_openslot.resolution.message import Turn
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.resolution.resolver import Resolver
from tests.resolution import bot
from tests.support import inside, write_files


def resolve(resolver, line, intent, turn=None, **fields):
    """`line` marks up what the extractor found."""
    example = bot.annotated(line, intent)
    entities = [
        {"entity": key, "start": start, "end": end, "value": example.text[start:end]}
        | {"confidence_entity": 0.8, "extractor": "Any", **fields}
        for start, end, key in example.values
    ]
    return resolver.resolve(example.text, intent, entities, turn or Turn())


def pairs(entities):
    return [(entity["entity"], entity["value"]) for entity in entities]


def with_files(resolver, folder, files, sources="kb"):
    with inside(write_files(folder, files)):
        return resolver.with_library(Library.read(parse_sources(sources)))


@pytest.mark.parametrize(
    ("intent", "line", "expected"),
    [
        ("play", "play [Clint Eastwood](actor)", [("song", "Clint Eastwood")]),
        ("films", "films with [Clint Eastwood](song)", [("actor", "Clint Eastwood")]),
        ("weather", "weather in [Raymond](company)", [("city", "Raymond")]),
        (
            "directions",
            "directions to [Lindqvist Apotek](restaurant)",
            [("pharmacy", "Lindqvist Apotek")],
        ),
        (
            "directions",
            "directions to [Lindqvist](city) Apotek",
            [("pharmacy", "Lindqvist Apotek")],
        ),
        ("directions", "directions to lindqvist apotek", [("pharmacy", "Lindqvist Apotek")]),
        ("play", "put on bohemian rhapsody", [("song", "Bohemian Rhapsody")]),
        ("play", "put on [bohemian](song) rhapsody", [("song", "Bohemian Rhapsody")]),
        ("play", "play [tomorrow](date)", [("song", "Tomorrow")]),
        ("top_up", "add kohlrabi", [("vegetable", "kohlrabi")]),
        ("balance", "my savngs acount", [("account", "savings account")]),
        ("balance", "my [savngs](account) acount", [("account", "savings account")]),
    ],
)
def test_strong_evidence_corrects_the_extractor(resolver, intent, line, expected):
    assert pairs(resolve(resolver, line, intent)) == expected


@pytest.mark.parametrize(
    ("intent", "line"),
    [
        ("weather", "weather tomorrow"),
        ("weather", "weather [tomorrow](date)"),
        ("greet", "hello, can you help"),
        ("greet", "see you tomorrow"),
        ("message", "tell [Mia](recipient) [I adore Bohemian Rhapsody](body)"),
        ("message", "tell [Mia](recipient) [bohemian rhapsody](body)"),
        ("message", "tell [Mia](recipient) I adore Bohemian Rhapsody"),
        ("message", "tell [jolene](recipient) [we are on our way](body)"),
        ("weather", "weather in [nokia](city)"),
        ("play", "play [Halo](song) [tomorrow](date)"),
        ("play", "play [Tomorrow Never Knows](song)"),
    ],
)
def test_a_name_in_other_use_is_left_alone(resolver, intent, line):
    entities = resolve(resolver, line, intent)
    assert pairs(entities) == [(key, value) for value, key in bot.MARKUP.findall(line)]
    assert not any("knowledge" in entity for entity in entities)


def test_an_alias_gives_the_record_and_its_name(resolver):
    [entity] = resolve(resolver, "weather in [SAMPA](city)", "weather")
    assert entity["value"] == "São Paulo"
    assert entity["knowledge"] == {
        "type": "city",
        "id": "008",
        "name": "São Paulo",
        "attributes": {"country": "Brazil"},
        "score": 1.0,
    }
    assert [key["key"] for key in entity["keys"]] == ["city"]


def test_a_typo_sets_the_value_only_in_a_closed_type(resolver):
    [payee] = resolve(resolver, "pay [Thandeka Moyu](payee)", "pay")
    assert payee["value"] == "Thandeka Moyo" and 0.8 < payee["knowledge"]["score"] < 1
    [city] = resolve(resolver, "weather in [Sao Pualo](city)", "weather")
    assert (city["value"], city["knowledge"]["name"]) == ("Sao Pualo", "São Paulo")


@pytest.mark.parametrize("name", ["Jo Berg", "Jon Brg", "Jan Berg", "John Berg"])
def test_near_names_are_never_confused(resolver, name):
    [entity] = resolve(resolver, f"pay [{name}](payee)", "pay")
    assert entity["value"] == name and entity["unknown"] and "knowledge" not in entity
    assert "Jon Berg" in [record["name"] for record in entity["candidates"]]


def test_another_persons_name_is_no_typo(resolver, tmp_path):
    files, sources = {"kb/payees.csv": "name\nJon Berg\n"}, [{"path": "kb", "closed": True}]
    resolver = with_files(resolver, tmp_path, files, sources)
    assert pairs(resolve(resolver, "pay [Joan Berg](payee)", "pay")) == [("payee", "Joan Berg")]
    assert pairs(resolve(resolver, "pay [Jon Bergg](payee)", "pay")) == [("payee", "Jon Berg")]


@pytest.mark.parametrize("name", ["Tunde Bello", "Funke Bello Jr", "Funke B Bello", "AB"])
def test_a_new_word_is_no_typo(resolver, tmp_path, name):
    files = {"kb/payees.csv": "name,aliases\nFunke Bello,€\nAB-,\n"}
    resolver = with_files(resolver, tmp_path, files, [{"path": "kb", "closed": True}])
    assert pairs(resolve(resolver, f"pay [{name}](payee)", "pay")) == [("payee", name)]
    assert pairs(resolve(resolver, "pay [€](payee)", "pay")) == [("payee", "Funke Bello")]


def test_an_added_answer_has_the_role_that_the_form_asks_for(resolver):
    turn = Turn(asked_entities={"city": {"role": "to"}})
    [entity] = resolve(resolver, "sao paulo", "greet", turn)
    assert (entity["entity"], entity["role"]) == ("city", "to")


def test_popularity_orders_namesakes_but_chooses_none(resolver):
    [entity] = resolve(resolver, "weather in [paris](city)", "weather")
    assert "knowledge" not in entity and "unknown" not in entity
    assert [record["id"] for record in entity["candidates"]] == ["010", "009"]


def test_a_value_outside_a_closed_type_is_unknown_and_stays_whole(resolver):
    [entity] = resolve(resolver, "add [moon cheese](topping)", "top_up")
    assert entity["value"] == "moon cheese" and entity["unknown"] is True


def test_an_empty_closed_list_knows_nothing(resolver, tmp_path):
    sources = [{"slot": "mine", "type": "payee", "closed": True}]
    resolver = with_files(resolver, tmp_path, {}, sources)
    for mine, is_unknown in [([], True), (["Ida Roe"], False), (None, False)]:
        [entity] = resolve(resolver, "pay [Ida Roe](payee)", "pay", Turn(slots={"mine": mine}))
        assert entity.get("unknown", False) is is_unknown


def test_a_bot_without_entities_trains_and_loads(model, tmp_path):
    files = {"kb/pharmacy.csv": bot.FILES["kb/pharmacies.csv"], "kb/later.csv": "name\n"}
    resolver = Resolver.train(model, [bot.annotated("hello", "greet")], {}, Library([], {}))
    assert resolve(resolver, "hello", "greet") == []
    with_files(resolver, tmp_path, files).save(tmp_path)
    found = resolve(Resolver.load(tmp_path), "where is lindqvist apotek", "greet")
    assert pairs(found) == [("pharmacy", "Lindqvist Apotek")]


def test_a_synonyms_value_stands(resolver):
    mapped = {"value": "sao paulo", "processors": ["EntitySynonymMapper"]}
    [entity] = resolve(resolver, "weather in [Paris](city)", "weather", **mapped)
    assert (entity["value"], entity["knowledge"]["id"]) == ("sao paulo", "008")


@pytest.mark.parametrize(("typed", "value"), [("sao paulo", "São Paulo"), ("sampa", "sampa")])
def test_the_mappers_mark_alone_is_no_synonym_but_a_synonyms_target_is(resolver, typed, value):
    line = f"weather in [{typed}](city)"
    assert (
        resolve(resolver, line, "weather", processors=["EntitySynonymMapper"])[0]["value"] == value
    )


@pytest.mark.parametrize("file", ["eateries", "places", "venues", "pizzerias"])
def test_a_type_that_does_not_contradict_the_name_only_lends_its_record(resolver, tmp_path, file):
    resolver = with_files(resolver, tmp_path, {f"kb/{file}.csv": "name\nTrattoria Zanetti\n"})
    [entity] = resolve(resolver, "directions to [Trattoria Zanetti](restaurant)", "directions")
    assert (entity["entity"], entity["knowledge"]["type"]) == ("restaurant", file)


@pytest.mark.parametrize("name", ["Zuri", "Sam", "Tom"])
def test_a_role_gets_the_record_of_a_type_with_another_name(resolver, tmp_path, name):
    resolver = with_files(resolver, tmp_path, {"kb/contacts.csv": f"name,phone\n{name},555\n"})
    line = f"tell [{name.lower()}](recipient) [we are on our way](body)"
    entity = resolve(resolver, line, "message")[0]
    assert (entity["entity"], entity["knowledge"]["attributes"]) == ("recipient", {"phone": "555"})


def test_a_type_that_lists_an_entitys_examples_supplies_that_entity(resolver, tmp_path):
    names = [*bot.VALUES["payee"].split("|"), "Wanjiru Kamau"]
    resolver = with_files(resolver, tmp_path, {"kb/export.csv": "\n".join(["name", *names])})
    assert pairs(resolve(resolver, "pay wanjiru kamau", "pay")) == [("payee", "Wanjiru Kamau")]


def test_a_type_takes_the_spelling_of_the_entity_that_a_slot_maps(resolver, tmp_path):
    resolver = with_files(resolver, tmp_path, {"kb/gyms.csv": "name\nKraftwerk Fitness\n"})
    turn = Turn(mapped_entities=("gym",))
    found = resolve(resolver, "is Kraftwerk Fitness open", "directions", turn)
    assert pairs(found) == [("gym", "Kraftwerk Fitness")]


def test_small_talk_is_no_title_even_of_a_key_with_no_example(resolver, tmp_path):
    titles = ["See You Again", "What Do You Mean", "Never Mind", "Let It Be"]
    resolver = with_files(resolver, tmp_path, {"kb/tune.csv": "\n".join(["name", *titles])})
    for text in ["see you again", "what do you mean", "oh never mind then"]:
        assert resolve(resolver, text, "greet") == []
    assert pairs(resolve(resolver, "who sings Let It Be", "greet"))[0][1] == "Let It Be"


def test_nothing_is_added_to_a_free_text_answer(resolver):
    assert resolve(resolver, "put on bohemian rhapsody", "play", Turn(asked_for_text=True)) == []


def test_entities_of_other_kinds_of_extractor_only_gain_keys(resolver):
    given = [
        {"entity": "number", "start": 4, "end": 6, "value": 20, "confidence": 1.0},
        {"entity": "time", "value": {"from": "noon"}},
    ]
    found = resolver.resolve("pay 20", "pay", given)
    assert [entity.pop("keys")[0]["key"] for entity in found] == ["number", "time"]
    assert found == given


def test_a_slots_value_is_looked_up_by_its_entity(resolver):
    assert resolver.knowledge_of("clint eastwood", "song")["attributes"] == {"artist": "Gorillaz"}
    assert resolver.knowledge_of("clint eastwood") is None


def test_another_language_gets_records_but_no_english_wordnet(model, tmp_path):
    german = KeyModel.shipped(model.streams.encoder, "de")
    lines = [f"wetter in [{city}](stadt)" for city in ("Bonn", "Ulm", "Kiel", "Jena")]
    examples = [bot.annotated(line, "wetter") for line in lines]
    resolver = Resolver.train(german, examples, {"vegetable": ""}, Library([], {}))
    files = {"kb/stadt.csv": "name\nMönchengladbach\n", "kb/lied.csv": "name\nMorgen\n"}
    resolver = with_files(resolver, tmp_path, files)
    found = resolve(resolver, "kohlrabi wetter morgen in monchengladbach", "wetter")
    assert pairs(found) == [("stadt", "Mönchengladbach")]


def test_a_saved_resolver_answers_alike(resolver, tmp_path):
    resolver.save(tmp_path)
    line = "put on [Clint Eastwood](actor) and Jolene"
    assert resolve(Resolver.load(tmp_path), line, "play") == resolve(resolver, line, "play")


SENTENCE = "play pay in my Clint Eastwood Jo Berg savngs acount tomorrow kohlrabi 周三 👍 , 's"
WORDS = SENTENCE.split()


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([None, *bot.VALUES]))),
    st.sampled_from(list(bot.FRAMES)),
)
def test_any_parse_stays_well_formed(resolver, words, intent):
    line = " ".join(f"[{word}]({key})" if key else word for word, key in words)
    entities = resolve(resolver, line, intent)
    assert json.loads(json.dumps(entities, allow_nan=False)) == entities
    bounds = [offset for entity in entities for offset in (entity["start"], entity["end"])]
    assert bounds == sorted(bounds)
    for entity in entities:
        scores = [key["score"] for key in entity["keys"]]
        assert scores == sorted(scores, reverse=True) and 0 < sum(scores) <= 1.001
        assert not ("knowledge" in entity and ("unknown" in entity or "candidates" in entity))


def test_the_input_is_not_changed_and_a_huge_message_is_answered(resolver):
    text = "Jolene " * 15_000 + "Sampa"
    given = [{"entity": "city", "start": len(text) - 5, "end": len(text), "value": "Sampa"}]
    before = copy.deepcopy(given)
    assert resolver.resolve(text, "weather", given)[-1]["value"] == "São Paulo"
    assert given == before
