"""The pretrained encoder: BERT and its near relatives, computed without padding.

The `transformers` library is not used: Rasa pins an old version of it, it takes seconds to
import, and its padded batches nearly double the work on short messages.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError, safe_open  # type: ignore[attr-defined]
from torch import Tensor, nn
from torch.nn import functional

from rasa_openslot.errors import OpenSlotError
from rasa_openslot.runtime.int8 import Int8Embedding
from rasa_openslot.runtime.training import Dropout
from rasa_openslot.text.checkpoint import Checkpoint
from rasa_openslot.text.pieces import MAX_PIECES

# Tensors of a few sizes, each a multiple of this, reuse one another's memory.
_ROW_MULTIPLE = 32
# Where each family keeps a layer's query, key, value, mix, mix_norm, expand, shrink and norm.
_BERT = (
    "encoder.layer",
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm",
)
_DISTILBERT = (
    "transformer.layer",
    "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
    "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm",
)
_MPNET = (
    "encoder.layer",
    "attention.attn.q attention.attn.k attention.attn.v attention.attn.o "
    "attention.LayerNorm intermediate.dense output.dense output.LayerNorm",
)
# A family's weight names, and the row of its position table at which a text starts.
_FAMILIES = {
    "bert": (_BERT, 0),
    "distilbert": (_DISTILBERT, 0),
    "roberta": (_BERT, 2),
    "xlm-roberta": (_BERT, 2),
    "camembert": (_BERT, 2),
    "mpnet": (_MPNET, 2),
}


@dataclass(frozen=True)
class TransformerShape:
    """The sizes of an encoder."""

    vocabulary: int
    width: int
    inner_width: int
    heads: int
    layers: int
    epsilon: float
    relative_bias: bool

    @classmethod
    def of(cls, config: dict[str, Any]) -> "TransformerShape":
        """Read the sizes from a `config.json`."""
        if config.get("model_type") not in _FAMILIES:
            raise OpenSlotError(
                f"The pretrained encoder is of type '{config.get('model_type')}'. "
                f"Choose one of these types: {', '.join(_FAMILIES)}."
            )
        activation = config.get("hidden_act") or config.get("activation", "gelu")
        if (activation, config.get("position_embedding_type", "absolute")) != ("gelu", "absolute"):
            raise OpenSlotError(
                "The pretrained encoder is a variant without GELU or without absolute positions. "
                "Choose another."
            )
        return cls(
            vocabulary=config["vocab_size"],
            width=config.get("hidden_size") or config["dim"],
            inner_width=config.get("intermediate_size") or config["hidden_dim"],
            heads=config.get("num_attention_heads") or config["n_heads"],
            layers=config.get("num_hidden_layers") or config["n_layers"],
            epsilon=config.get("layer_norm_eps", 1e-12),
            relative_bias=config["model_type"] == "mpnet",
        )


class Packing(NamedTuple):
    """Where the pieces of several texts, laid end to end, stand in a padded grid."""

    grid: Tensor  # [texts, longest]: the piece in each cell
    filled: Tensor  # [texts, longest]: False in the padding
    cells: Tensor  # [pieces]: each piece's cell in the flattened grid, then some spare rows

    @classmethod
    def of(cls, lengths: Tensor) -> "Packing":
        """The packing of texts with these numbers of pieces."""
        filled = torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]
        grid = filled.flatten().cumsum(0).view_as(filled) - 1
        cells = filled.flatten().nonzero()[:, 0]
        return cls(grid, filled, functional.pad(cells, (0, -len(cells) % _ROW_MULTIPLE)))


class TransformerLayer(nn.Module):
    """Self-attention and a feed-forward block over `[pieces, width]`."""

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.heads, self.width = shape.heads, shape.width
        self.query_key_value = nn.Linear(shape.width, 3 * shape.width)
        self.mix = nn.Linear(shape.width, shape.width)
        self.mix_norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.expand = nn.Linear(shape.width, shape.inner_width)
        self.shrink = nn.Linear(shape.inner_width, shape.width)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon)
        self.dropout = Dropout(0.1)
        self.skip_rate = 0.0  # LayerDrop (Fan et al., 2020)

    def forward(self, x: Tensor, bias: Tensor | None, packing: Packing | None) -> Tensor:
        if self.training and self.skip_rate and torch.rand(()) < self.skip_rate:
            return x
        head_width = self.width // self.heads
        projected = self.query_key_value(x)
        if packing is not None:
            projected = projected.index_select(0, packing.grid.flatten()).float()
        texts = 1 if packing is None else len(packing.grid)
        by_head = projected.view(texts, -1, 3 * self.heads, head_width).transpose(1, 2)
        query, key, value = by_head.split(self.heads, dim=1)
        with torch.autocast(x.device.type, enabled=False):
            scores = query @ key.transpose(2, 3) * head_width**-0.5
            attended = (scores if bias is None else scores + bias).softmax(-1) @ value
        attended = attended.transpose(1, 2).reshape(-1, self.width)
        if packing is not None:
            attended = attended.index_select(0, packing.cells)
        x = self.mix_norm(x + self.dropout(self.mix(attended)))
        return self.norm(x + self.dropout(self.shrink(functional.gelu(self.expand(x)))))


class Transformer(nn.Module):
    """Piece ids `[pieces]` to contextual vectors `[pieces, width]`. Embeddings stay frozen."""

    distance_bias: Tensor | None

    def __init__(self, shape: TransformerShape) -> None:
        super().__init__()
        self.shape = shape
        self.pieces = Int8Embedding(shape.vocabulary, shape.width)
        self.positions = nn.Embedding(MAX_PIECES, shape.width).requires_grad_(False)
        self.norm = nn.LayerNorm(shape.width, shape.epsilon).requires_grad_(False)
        self.layers = nn.ModuleList(TransformerLayer(shape) for _ in range(shape.layers))
        bias = torch.zeros(shape.heads, 2 * MAX_PIECES) if shape.relative_bias else None
        self.register_buffer("distance_bias", bias)

    def forward(self, ids: Tensor, packing: Packing | None = None) -> Tensor:
        """Encode one text, or with `packing` several that are laid end to end."""
        return self.states(ids, packing)[0][-1]

    def states(
        self, ids: Tensor, packing: Packing | None = None
    ) -> tuple[list[Tensor], Tensor | None]:
        """The vectors that enter the first layer and leave each one, and their attention's bias."""
        longest = ids.shape[0] if packing is None else packing.grid.shape[1]
        steps = torch.arange(longest, device=ids.device)
        positions = steps if packing is None else packing.cells % longest
        bias = None
        if self.distance_bias is not None:
            bias = self.distance_bias[:, steps[None, :] - steps[:, None] + MAX_PIECES]
        if packing is not None:
            ids = functional.pad(ids, (0, len(positions) - len(ids)))
            padding = ~packing.filled[:, None, None, :] * -1e4
            bias = padding if bias is None else padding + bias
        states = [self.norm(self.pieces(ids) + self.positions(positions))]
        for layer in self.layers:
            states.append(layer(states[-1], bias, packing))
        return states, bias


def load_transformer(checkpoint: Checkpoint) -> Transformer:
    """Build the encoder that a checkpoint holds."""
    try:
        config = checkpoint.config()
        transformer = Transformer(TransformerShape.of(config))
        with torch.no_grad():
            _copy_weights(
                safe_open(checkpoint.weights_file, "pt"), config["model_type"], transformer
            )
    except (KeyError, ValueError, RuntimeError, SafetensorError) as error:
        raise OpenSlotError(
            f"The pretrained encoder in '{checkpoint.config_file.parent}' cannot be read "
            f"({type(error).__name__}: {error}). Download it again, or choose another."
        ) from error
    return transformer


def _copy_weights(file: Any, family: str, transformer: Transformer) -> None:
    (stack, parts), first_position = _FAMILIES[family]
    stored = {_plain_name(name): name for name in file.keys()}  # noqa: SIM118

    def read(name: str) -> Tensor:
        return file.get_tensor(stored[name]).float()

    def copy(module: Any, *names: str) -> None:
        module.weight.copy_(torch.cat([read(f"{name}.weight") for name in names]))
        module.bias.copy_(torch.cat([read(f"{name}.bias") for name in names]))

    transformer.pieces.fill(read("embeddings.word_embeddings.weight"))
    positions = read("embeddings.position_embeddings.weight")[first_position:]
    if "embeddings.token_type_embeddings.weight" in stored:
        positions = positions + read("embeddings.token_type_embeddings.weight")[0]
    transformer.positions.weight.copy_(
        positions[torch.arange(MAX_PIECES).clamp_max(len(positions) - 1)]
    )
    copy(transformer.norm, "embeddings.LayerNorm")
    for index, layer in enumerate(transformer.layers):
        names = [f"{stack}.{index}.{part}" for part in parts.split()]
        copy(layer.query_key_value, *names[:3])
        rest = (layer.mix, layer.mix_norm, layer.expand, layer.shrink, layer.norm)
        for module, name in zip(rest, names[3:], strict=True):
            copy(module, name)
    if transformer.distance_bias is not None:
        buckets = read("encoder.relative_attention_bias.weight")
        transformer.distance_bias.copy_(buckets[_mpnet_buckets()].T)


def _plain_name(name: str) -> str:
    """A weight's name without the task model's prefix and the old names of LayerNorm."""
    prefix, _, rest = name.partition(".")
    name = rest if prefix in _FAMILIES else name
    return name.replace(".gamma", ".weight").replace(".beta", ".bias")


def _mpnet_buckets() -> Tensor:
    """MPNet's bucket for each distance: exact below 8, then logarithmic up to 128."""
    distance = torch.arange(-MAX_PIECES, MAX_PIECES)
    size = distance.abs()
    far = (8 + 2 * torch.log2(size.clamp_min(8) / 8)).long().clamp_max(15)
    return torch.where(size < 8, size, far) + 16 * (distance > 0)
