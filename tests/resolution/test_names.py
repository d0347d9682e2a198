"""Names as people say them: inflected, in part, misspelt, or somebody else's."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rasa_openslot.knowledge.library import Library
from rasa_openslot.resolution.model import KeyModel
from rasa_openslot.resolution.profile import Annotated, Value
from rasa_openslot.resolution.resolver import Resolver
from tests.resolution import bot
from tests.resolution.test_resolver import pairs, resolve, with_files

MAPPED = {"processors": ["EntitySynonymMapper"]}


@pytest.fixture
def look_up(resolver, tmp_path):
    """The entity for `typed`, where the list of `key` holds `listed`."""

    def look_up(typed, key, listed, closed=False, speaker=resolver):
        files = {f"kb/{key}.txt": listed.replace("|", "\n")}
        listing = with_files(speaker, tmp_path, files, {"path": "kb", "closed": closed})
        [entity] = resolve(listing, f"[{typed}]({key})", "pay", confidence_entity=0.99)
        return entity

    return look_up


def record_of(entity):
    return entity.get("knowledge", {}).get("name")


def offered(entity):
    return sorted(record["name"] for record in entity.get("candidates", ()))


@pytest.mark.parametrize(
    ("typed", "key", "listed"),
    [
        ("cap", "product", "caps"),
        ("knives", "product", "Knife"),
        ("battery", "item", "Batteries"),
        ("mice", "item", "mouse"),
        ("beanies", "category", "Beanie"),
        ("oxford shirts", "product", "Oxford Shirt"),
        ("holiday funds", "account", "holiday fund"),
        ("children", "passenger", "child"),
    ],
)
def test_a_plural_matches_as_an_alias_does(look_up, typed, key, listed):
    entity = look_up(typed, key, listed)
    assert (entity["value"], entity["knowledge"]["score"]) == (listed, 1)


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize(
    ("typed", "key", "listed"),
    [
        ("Adams", "payee", "Adam"),
        ("adams", "payee", "adam"),
        ("william", "who", "Williams"),
        ("Andreas", "contact", "Andrea"),
        ("Kay Woods", "first_name", "Kay Wood"),
        ("Wiktors", "payee", "Wiktor"),
        ("Adams", "payee", "Adam Reed"),
        ("Aliens", "film", "Alien"),
        ("university", "item", "universe"),
        ("caves", "item", "cafe"),
    ],
)
def test_a_proper_name_has_no_plural(look_up, typed, key, listed, closed):
    entity = look_up(typed, key, listed, closed)
    assert (entity["value"], record_of(entity)) == (typed, None)


def test_the_listed_form_beats_an_inflection(look_up):
    assert record_of(look_up("glasses", "product", "glass|glasses")) == "glasses"


def test_an_inflection_that_the_extractor_missed_is_added(resolver):
    assert pairs(resolve(resolver, "add an anchovy", "top_up")) == [("topping", "anchovies")]


@pytest.mark.parametrize(
    ("language", "typed", "key", "listed", "matches"),
    [
        ("ru", "Туле", "city", "Тула", True),
        ("ru", "Туле", "город", "Тула", True),
        ("ru-RU", "Нижнем Тагиле", "city", "Нижний Тагил", True),
        ("ru", "Москвой", "city", "Москва", True),
        ("ru", "Омска", "city", "Омск", True),
        ("ru", "Ивану", "кому", "Иван", True),
        ("ru", "Петрова", "кому", "Петров", False),
        ("ru", "Александр", "payee", "Александра", False),
        ("de", "Jacken", "artikel", "Jacke", True),
        ("de", "Simone", "empfaenger", "Simon", False),
        ("es", "camisas rojas", "producto", "camisa roja", True),
        ("es", "Mario", "destinatario", "María", False),
        ("fr", "chapeaux", "produit", "chapeau", True),
        ("fi", "Oulussa", "kaupunki", "Oulu", True),
        ("tr", "cats", "product", "cat", False),
    ],
)
def test_other_languages_inflect_by_their_stems(
    model, look_up, language, typed, key, listed, matches
):
    foreign = KeyModel.shipped(model.streams.encoder, language)
    speaker = Resolver.train(foreign, [Annotated("a", "pay")], {}, Library([], {}), {}, language)
    entity = look_up(typed, key, listed, speaker=speaker)
    assert (entity["value"], record_of(entity)) == ((listed, listed) if matches else (typed, None))


@pytest.mark.parametrize(
    ("typed", "key", "listed"),
    [
        ("Astrid", "payee", "Astrid Lund"),
        ("baker", "payee", "James Baker"),
        ("lund", "payee", "Astrid Lund"),
        ("Astrid Lund", "payee", "Astrid Marie Lund"),
        ("the hammock", "product", "Breeze Hammock XL"),
        ("hammocks", "product", "Breeze Hammock XL"),
        ("Vegas", "city", "Las Vegas"),
    ],
)
def test_a_part_of_one_name_sets_the_value_only_in_a_closed_type(look_up, typed, key, listed):
    for closed, value in [(False, typed), (True, listed)]:
        entity = look_up(typed, key, f"{listed}|Other One", closed)
        assert (entity["value"], record_of(entity)) == (value, listed)
        assert entity["knowledge"]["score"] < 1 and "unknown" not in entity


def test_a_part_of_two_names_chooses_neither(look_up):
    entity = look_up("Astrid", "payee", "Astrid Lund|Astrid Vik|Ola Vik", closed=True)
    assert (entity["value"], record_of(entity)) == ("Astrid", None)
    assert offered(entity) == ["Astrid Lund", "Astrid Vik"]


@pytest.mark.parametrize(
    ("typed", "key", "listed"),
    [
        ("the", "product", "The Hammock"),
        ("2", "product", "Hammock 2"),
        ("Ast", "payee", "Astrid Lund"),
        ("Astrid Vik", "payee", "Astrid Lund"),
        ("Thomas Martin", "payee", "Martin Thomas"),
        ("mum", "payee", "Ola's Mum"),
        ("boss", "payee", "Ola's boss"),
        ("rain", "song", "Set Fire to the Rain"),
        ("Salt City", "city", "Salt Lake City"),
        ("York", "city", "New York"),
        ("Virginia", "state", "West Virginia"),
    ],
)
def test_these_are_no_parts(look_up, typed, key, listed):
    assert record_of(look_up(typed, key, listed, closed=True)) is None


@pytest.mark.parametrize(("file", "record"), [("contacts", "Astrid Lund"), ("singers", None)])
def test_a_role_takes_parts_only_from_a_list_of_anybody(resolver, tmp_path, file, record):
    resolver = with_files(resolver, tmp_path, {f"kb/{file}.txt": "Astrid Lund"})
    line = "tell [Astrid](recipient) [we are on our way](body)"
    assert record_of(resolve(resolver, line, "message")[0]) == record


PEOPLE = st.tuples(
    st.sampled_from(["Adam", "Adams", "Jon", "Joan"]), st.sampled_from(["Wood", "Woods", "Vik"])
)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.sets(PEOPLE, min_size=1), PEOPLE, st.sampled_from([slice(1), slice(1, 2), slice(2)]))
def test_a_person_is_chosen_only_if_nobody_else_has_the_words(
    resolver, tmp_path_factory, people, person, part
):
    files = {"kb/payees.txt": "\n".join(map(" ".join, sorted(people)))}
    folder = tmp_path_factory.mktemp("people")
    resolver = with_files(resolver, folder, files, {"path": "kb", "closed": True})
    [entity] = resolve(resolver, f"pay [{' '.join(person[part])}](payee)", "pay")
    fitting = [" ".join(each) for each in people if each[part] == person[part]]
    assert record_of(entity) == (fitting[0] if len(fitting) == 1 else None)


@pytest.mark.parametrize(
    ("typed", "key", "listed", "record"),
    [
        ("pinc", "colour", "Pink|Pine Green|Mint|Zink", "Pink"),
        ("whiet", "color", "white|wheat", "white"),
        ("gray", "color", "Grey|Green", "Grey"),
        ("Theater Lamp", "product", "Theatre Lamp", "Theatre Lamp"),
        ("bluk", "colour", "blue|bulk", None),
        ("denim skirt", "product", "Denim Shirt", None),
        ("Ann Gray", "payee", "Ann Grey", None),
        ("Marjo", "payee", "Mario|Maria", None),
    ],
)
def test_a_short_typo_in_a_closed_type(look_up, typed, key, listed, record):
    entity = look_up(typed, key, listed, closed=True)
    assert (entity["value"], record_of(entity)) == (record or typed, record)


def test_a_column_supplies_its_entity(resolver, tmp_path):
    files = {"kb/pizzas.csv": "name,Topping\nRomana,capers|olives\nFunghi,mushrooms\n"}
    resolver = with_files(resolver, tmp_path, files, {"path": "kb", "columns": ["topping"]})
    [entity] = resolve(resolver, "add [caper](topping)", "top_up")
    assert (entity["value"], entity["knowledge"]["type"]) == ("capers", "topping")
    assert resolve(resolver, "add [figs](topping)", "top_up")[0]["unknown"]


@pytest.fixture(scope="module")
def family(resolver, tmp_path_factory):
    content = "name,aliases\nRuth Vik,mum|the boss|amma\nDad,\nSam Lund,Sam\nEva Lund,Ola's mum\n"
    files = {"kb/recipients.csv": content + bot.VALUES["recipient"].replace("|", "\n")}
    return with_files(resolver, tmp_path_factory.mktemp("family"), files)


@pytest.mark.parametrize("span", ["{}[{}](recipient)", "[{}{}](recipient)", "{}{}"])
@pytest.mark.parametrize("relative", ["mum", "dad", "boss", "amma"])
@pytest.mark.parametrize("owner", ["Sam's ", "sams ", "James’ ", "his ", "her dear old ", "your "])
def test_somebody_elses_relative_is_not_the_users(family, owner, relative, span):
    line = f"tell {span.format(owner, relative)} [the game is over](body)"
    entities = resolve(family, line, "message", confidence_entity=0.6)
    assert not any("knowledge" in entity for entity in entities)
    assert {entity["value"] for entity in entities[:-1]} <= {owner + relative}


@pytest.mark.parametrize(
    ("line", "record"),
    [
        ("tell [mum](recipient) his bus is late", "Ruth Vik"),
        ("tell my [mum](recipient)", "Ruth Vik"),
        ("tell [my mum](recipient)", "Ruth Vik"),
        ("where's [mum](recipient)", "Ruth Vik"),
        ("send his photo to [mum](recipient)", "Ruth Vik"),
        ("remind [the boss](recipient) of the meeting", "Ruth Vik"),
        ("tell her friend [Sam](recipient)", "Sam Lund"),
        ("tell Ola's [mum](recipient)", "Eva Lund"),
        ("tell my wife's [mum](recipient)", None),
        ("tell the [mum](recipient) of Sam", None),
        ("tell my [mum](recipient)-in-law", None),
    ],
)
def test_whose_relative_it_is(family, line, record):
    assert record_of(resolve(family, line, "message")[0]) == record


def test_a_synonym_does_not_make_a_relative_the_users(family):
    [entity] = resolve(family, "tell his [mama](recipient)", "message", value="Ruth Vik", **MAPPED)
    assert (entity["value"], record_of(entity)) == ("his mama", None)


@pytest.fixture(scope="module")
def with_synonyms(model):
    lines = [
        "a [small](size) one", "a [large](size) one", "pay [Ida](payee)", "pay [Tiny](payee)",
        "from [Los Angeles](origin)", "to [Oslo](destination)", "for [2](guests)", "[9](nights)",
    ]  # fmt: skip
    examples = [bot.annotated(line, "any") for line in lines]
    examples.append(Annotated("mini", "any", (Value(0, 4, "size"),), (("size", "XS"),)))
    synonyms = {"grant": "large", "tiny": "small", "mini": "XS", "LA": "Los Angeles"}
    return Resolver.train(model, examples, {}, Library([], {}), synonyms | {"two": "2", "x": "y"})


@pytest.mark.parametrize(
    ("line", "mapped", "value"),
    [
        ("pay [Grant](payee)", "large", "Grant"),
        ("pay [Tiny](payee)", "small", "Tiny"),
        ("pay [Mini](payee)", "XS", "Mini"),
        ("a [grant](size) one", "large", "large"),
        ("a [mini](size) one", "XS", "XS"),
        ("to [LA](destination)", "Los Angeles", "Los Angeles"),
        ("[two](nights)", "2", "2"),
        ("pay [x](payee)", "y", "y"),
    ],
)
def test_a_synonym_stands_unless_it_is_another_entitys(with_synonyms, line, mapped, value):
    assert resolve(with_synonyms, line, "any", value=mapped, **MAPPED)[0]["value"] == value
