"""Features that earlier components of the pipeline computed for a message."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rasa_openslot.text.words import Word

WIDTH = 2048


@dataclass(frozen=True)
class Upstream:
    """Every featurizer's values, hashed into `WIDTH` columns, so that their sizes may change.

    Row 0 describes the whole message, and row `i + 1` the token that ends at `token_ends[i]`.
    """

    token_ends: Sequence[int]
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, token_ends: Sequence[int], blocks: Iterable[tuple[str, bool, Any]]) -> "Upstream":
        """Join blocks of (featurizer, whether it has a row a token, dense or sparse matrix)."""
        rows, columns, values = [], [], []
        for name, by_token, matrix in blocks:
            if isinstance(matrix, np.ndarray):
                row, column = matrix.nonzero()
                value = matrix[row, column].astype(np.float32)
            else:
                cells = matrix.tocoo()
                row, column, value = cells.row, cells.col, cells.data.astype(np.float32)
            rows.append(row + by_token)
            columns.append((column + zlib.crc32(name.encode()) % WIDTH) % WIDTH)
            values.append(value / np.sqrt(np.bincount(row, value**2)).clip(min=1e-6)[row])
        return cls(
            token_ends,
            np.concatenate(rows).astype(np.int32),
            np.concatenate(columns).astype(np.int16),
            np.concatenate(values).astype(np.float32),
        )

    def dense(self, words: Sequence[Word]) -> np.ndarray:
        """`[1 + words, WIDTH]`: the message's row, then the row of each word's token."""
        tokens = np.searchsorted(self.token_ends, [word.start for word in words], side="right") + 1
        wanted, order = np.unique(np.append(0, tokens), return_inverse=True)
        kept = np.isin(self.rows, wanted)
        matrix = np.zeros((len(wanted), WIDTH), dtype=np.float32)
        cells = (np.searchsorted(wanted, self.rows[kept]), self.columns[kept])
        np.add.at(matrix, cells, self.values[kept])
        return matrix[order]
