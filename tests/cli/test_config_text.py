import random
import re
import textwrap

import pytest
import yaml

from rasa_openslot.cli.config_text import Entry, rewrite
from rasa_openslot.cli.conversion import convert_pipeline, new_entry

POLICY = new_entry("CarryoverPolicy", slots={"city": None, "no": {"carry": False}})
LAYOUTS = {
    "no indent and no last newline": """\
        pipeline:
        - name: WhitespaceTokenizer
        - name: CountVectorsFeaturizer
        - name: DIETClassifier
        policies:
        - name: RulePolicy""",
    "comments everywhere": """\
        # c1
        ---
        pipeline:   # c2
            # c3
            -   name: "WhitespaceTokenizer" # c4
                token_pattern: "a #b"
        # c5
            -   name: CountVectorsFeaturizer  # c6
                # c7
                stop_words:
                - a   # c8

            -   name: 'DIETClassifier'  # c9
                hidden_layers_sizes:
                  text: [256,
                    128]  # c10
                epochs: 5  # c11
        # c12
        policies:
            # c13
            -
              name: RulePolicy
        ...
        """,
    "brackets": """\
        pipeline: [  # c1
          {name: WhitespaceTokenizer}, {name: RegexFeaturizer},  # c2
          {name: DIETClassifier, epochs: 5, drop_rate: 0.1}
        ]
        # c3
        policies: []  # c4
        """,
    "an item in braces": """\
        policies: ~
        pipeline:
          - {name: WhitespaceTokenizer}  # c1
          - {name: DIETClassifier, drop_rate: 0.1}
        """,
    "JSON": '{"pipeline": [{"name": "WhitespaceTokenizer"}, {"name": "DIETClassifier"}]}',
    "name last": """\
        pipeline:
          - name: WhitespaceTokenizer
          - drop_rate: 0.1
            epochs: 5
            name: DIETClassifier
        """,
    "anchors": """\
        x-shared: &shared {epochs: 5, drop_rate: 0.1}
        pipeline:
          - name: WhitespaceTokenizer
          - name: DIETClassifier  # c1
            <<: *shared
            constrain_similarities: &constrain true
        policies:
          - name: TEDPolicy
            constrain_similarities: *constrain
        """,
    "null and the whole file indented": """\
        # c1
          pipeline:
          - name: WhitespaceTokenizer
          - name: DIETClassifier
          policies: null
        """,
}


def entries(text, section):
    listed = yaml.safe_load(text).get(section) or []
    return [Entry(settings, at) for at, settings in enumerate(listed)]


def comments(text):
    return set(re.findall(r"# c\d+", text))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_is_converted_with_its_comments(layout):
    text = textwrap.dedent(LAYOUTS[layout])
    pipeline = convert_pipeline(entries(text, "pipeline")).entries
    edited = rewrite(text, {"pipeline": pipeline, "policies": [POLICY, *entries(text, "policies")]})
    settings = yaml.safe_load(edited)
    assert [each["name"] for each in settings["pipeline"]] == [
        "WhitespaceTokenizer",
        "rasa_openslot.OpenSlotExtractor",
        "rasa_openslot.KeyResolver",
    ]
    assert settings["policies"][0] == POLICY.settings
    assert comments(edited) == comments(text)


def test_lines_that_need_no_change_stay_as_they_are():
    text = textwrap.dedent(LAYOUTS["comments everywhere"])
    edited = rewrite(text, {"pipeline": convert_pipeline(entries(text, "pipeline")).entries})
    assert [line for line in edited.splitlines() if line not in text.splitlines()] == [
        "    # -   name: CountVectorsFeaturizer  # c6",
        "        # - a   # c8",
        "    -   name: 'rasa_openslot.OpenSlotExtractor'  # c9",
        "            # 128]  # c10",
        "    - name: rasa_openslot.KeyResolver",
    ]


@pytest.mark.parametrize("seed", range(40))
def test_random_edits_read_back_and_lose_no_comment(seed):
    rng = random.Random(seed)
    options = {"a": 1, "b": ["x # y", {"z": None}], "c": "two\nlines\n", "d": "${KEY}", "é": "ü"}

    def component():
        return {"name": f"N{rng.randrange(9)}", **dict(rng.sample(list(options.items()), 2))}

    config = {"language": "en", "pipeline": [component() for _ in range(4)], "last": 1}
    dumped = yaml.safe_dump(config, default_flow_style=rng.choice([False, None]), sort_keys=False)
    text = "".join(
        f"{line}  # c{at}\n" if re.search(r"(: \w+|})$", line) else f"{line}\n"
        for at, line in enumerate(dumped.splitlines())
    )
    wanted = [
        rng.choice([entry, Entry(component(), entry.origin), Entry(component())])
        for entry in entries(text, "pipeline")
        if entry.origin == 0 or rng.random() < 0.7
    ]
    edited = rewrite(text, {"pipeline": wanted})
    assert yaml.safe_load(edited) == {**config, "pipeline": [entry.settings for entry in wanted]}
    assert comments(edited) == comments(text)
