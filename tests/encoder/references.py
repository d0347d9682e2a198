"""Tiny encoders of each family, and what the `transformers` library computes with them.

`python -m tests.encoder.references` rewrites `references.safetensors`. It needs `transformers`.
"""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

FILE = Path(__file__).with_name("references.safetensors")
FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "camembert", "mpnet")
# Long enough for MPNet's distant buckets, and without the ids that mean padding.
IDS = np.random.default_rng(0).integers(3, 20, 150)
SIZES = {"vocab_size": 20, "max_position_embeddings": 160, "initializer_range": 0.5}


def main():
    import torch
    import transformers

    arrays, configs = {}, {}
    for family in FAMILIES:
        sizes = {"hidden_size": 8, "num_attention_heads": 2, "num_hidden_layers": 2}
        sizes["hidden_dim" if family == "distilbert" else "intermediate_size"] = 12
        config = transformers.AutoConfig.for_model(family, **SIZES, **sizes)
        model = transformers.AutoModelForMaskedLM.from_config(config).eval()
        torch.manual_seed(0)
        with torch.no_grad():
            for weight in model.parameters():
                weight.normal_(std=0.5)
            # Whole steps of the eight-bit table, so that rounding hides no mistake.
            table = model.get_input_embeddings().weight
            table.copy_((table / table.abs().amax(1, keepdim=True) * 127).round() / 127)
            vectors = model.base_model(torch.tensor(IDS)[None]).last_hidden_state[0]
        state = {**model.state_dict(), "vectors": vectors}
        arrays |= {f"{family}/{name}": weight.numpy().copy() for name, weight in state.items()}
        configs[family] = config.to_json_string(use_diff=False)
    save_file(arrays, FILE, {name: json.dumps(json.loads(text)) for name, text in configs.items()})


if __name__ == "__main__":
    main()
