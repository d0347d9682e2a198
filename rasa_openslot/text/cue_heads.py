"""The dialogue encoder's heads, which turn its vectors into cues."""

from torch import Tensor, nn

from rasa_openslot.text.cues import ACTS, WORD_CUE_SIZES

CUE_LAYER = 4  # The heads read what leaves this layer, counted from 1.


class CueHeads(nn.Module):
    """Scores the choices of all word cues, side by side, and the acts."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.words = nn.Linear(width, sum(WORD_CUE_SIZES))
        self.acts = nn.Linear(width, len(ACTS))

    def act_scores(self, pieces: Tensor) -> Tensor:
        """`[B, pieces, width]` to `[B, acts]`. Any one piece may show an act, so it may repeat."""
        return self.acts(pieces).amax(1)
