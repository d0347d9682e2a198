"""A bidirectional GRU that trains quickly on a CPU.

PyTorch has no fused GRU for CPUs: it records some ninety small operations for each word. This
one runs both directions together and has a written-out gradient, which takes about fifteen. Its
weights have ONNX's layout (gates in the order update, reset, new), so it exports as one operator.
"""

from typing import Any

import torch
from torch import Tensor, nn

_HOLD = 40.0  # Added to the update gate, it carries the state unchanged across padding.


class BiGRU(nn.Module):
    """`[B, T, in]` to all states `[B, T, 2H]` and each direction's final state `[2, B, H]`."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.size = size
        bound = size**-0.5
        self.input_weight = nn.Parameter(torch.empty(2, 3 * size, inputs).uniform_(-bound, bound))
        self.state_weight = nn.Parameter(torch.empty(2, 3 * size, size).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(2, 6 * size))

    def forward(
        self, x: Tensor, lengths: Tensor | None, initial: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """States past a sequence's length mean nothing."""
        weights = (self.input_weight, self.state_weight, self.bias)
        states, final = _BiGRUFunction.apply(x.transpose(0, 1), *weights, lengths, initial)
        return states.permute(2, 0, 1, 3).flatten(2), final


def _in_reading_order(steps: Tensor) -> Tensor:
    """Reverse the second direction of `[T, 2, ...]`. Doing so twice restores it."""
    return torch.stack([steps[:, 0], steps[:, 1].flip(0)], dim=1)


class _BiGRUFunction(torch.autograd.Function):
    """ONNX's GRU operator with `linear_before_reset`: `[T, B, in]` to `[T, 2, B, H]`."""

    @staticmethod
    def forward(ctx: Any, *arguments: Any) -> tuple[Tensor, Tensor]:
        x, input_weight, state_weight, bias, lengths, initial = arguments
        steps, batch, size = len(x), x.shape[1], state_weight.shape[2]
        x = x.reshape(steps * batch, -1)
        driven = torch.addmm(bias[:, : 3 * size].flatten(), x, input_weight.flatten(0, 1).T)
        driven = driven.view(steps, batch, 2, 3 * size).transpose(1, 2)
        if lengths is not None:
            padding = torch.arange(steps, device=x.device)[:, None] >= lengths
            driven[..., :size] += _HOLD * padding[:, None, :, None]
        gates = _in_reading_order(driven)
        recalled = torch.empty_like(gates)
        states = x.new_zeros(steps + 1, 2, batch, size)
        if initial is not None:
            states[0] = initial
        state_bias, recurrence = bias[:, None, 3 * size :], state_weight.transpose(1, 2)
        for step, (gate, recall) in enumerate(zip(gates, recalled, strict=True)):
            torch.baddbmm(state_bias, states[step], recurrence, out=recall)
            gate[..., : 2 * size].add_(recall[..., : 2 * size]).sigmoid_()
            update, reset, new = gate.chunk(3, dim=2)
            # tanh(a) = 2 sigmoid(2a) - 1, which is several times quicker on strided memory.
            new.addcmul_(reset, recall[..., 2 * size :]).mul_(2).sigmoid_().mul_(2).sub_(1)
            torch.lerp(new, states[step], update, out=states[step + 1])
        ctx.save_for_backward(x, input_weight, state_weight, gates, recalled, states)
        ctx.has_initial = initial is not None
        return _in_reading_order(states[1:]), states[-1].clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, input_weight, state_weight, gates, recalled, states = ctx.saved_tensors
        d_states, d_state = _in_reading_order(gradients[0]), gradients[1]
        steps, _, batch, size = d_states.shape
        update, reset, new = gates.chunk(3, dim=3)
        # Each gate's input gradient is the state's gradient times one of these slopes.
        to_new = (1 - update) * (1 - new * new)
        to_update = (states[:-1] - new) * update * (1 - update)
        to_reset = to_new * recalled[..., 2 * size :] * reset * (1 - reset)
        d_recalled = torch.stack([to_update, to_reset, to_new * reset], dim=3)
        for step in reversed(range(steps)):
            d_step = d_states[step].add_(d_state)
            d_recall = d_recalled[step].mul_(d_step.unsqueeze(2)).flatten(2)
            d_state = torch.baddbmm(d_step * update[step], d_recall, state_weight)
        by_direction = d_recalled.flatten(3).transpose(0, 1).reshape(2, steps * batch, -1)
        previous = states[:-1].transpose(0, 1).reshape(2, steps * batch, size)
        d_state_weight = by_direction.transpose(1, 2) @ previous
        d_state_bias = by_direction.sum(1)
        d_recalled[:, :, :, 2] = to_new * d_states
        d_driven = _in_reading_order(d_recalled).transpose(1, 2).reshape(steps * batch, -1)
        return (
            (d_driven @ input_weight.flatten(0, 1)).view(steps, batch, -1),
            (d_driven.T @ x).view_as(input_weight),
            d_state_weight,
            torch.cat([d_driven.sum(0).view(2, -1), d_state_bias], dim=1),
            None,
            d_state if ctx.has_initial else None,
        )

    @staticmethod
    def symbolic(graph: Any, *arguments: Any) -> Any:
        *required, lengths, initial = arguments
        absent = graph.op("prim::Constant").setType(torch.OptionalType.ofTensor())
        return graph.op(
            "GRU",
            *required,
            absent if lengths is None else graph.op("Cast", lengths, to_i=6),  # int32
            absent if initial is None else initial,
            outputs=2,
            hidden_size_i=required[2].type().sizes()[2],
            direction_s="bidirectional",
            linear_before_reset_i=1,
        )
