"""What Rasa's training cache must notice, for all three components."""

import os

import pytest

from rasa_openslot import CarryoverPolicy, KeyResolver, OpenSlotExtractor
from tests.support import write_files

COMPONENTS = pytest.mark.parametrize("component", [OpenSlotExtractor, KeyResolver, CarryoverPolicy])
FILES = ("config.json", "tokenizer.json", "model.safetensors")


@COMPONENTS
@pytest.mark.parametrize("edited", FILES)
def test_an_edit_in_a_pretrained_folder_changes_the_fingerprint(component, edited, tmp_path):
    write_files(tmp_path, dict.fromkeys(FILES, "old"))
    os.utime(tmp_path / edited, (0, 0))
    config = component.get_default_config() | {"pretrained": str(tmp_path)}
    before = component.fingerprint_addon(config)
    assert component.fingerprint_addon(config) == before

    write_files(tmp_path, {edited: "new"})

    assert component.fingerprint_addon(config) != before


@COMPONENTS
def test_a_node_that_came_from_the_cache_has_no_options_to_read(component):
    assert component.fingerprint_addon({"output": object()}) is None
