"""Small things that make PyTorch train faster on a CPU."""

import ctypes
import os
import platform
from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def gpu_works() -> bool:
    """Whether there is a GPU that this build of torch has kernels for. It may be too old or new."""
    if not torch.cuda.is_available():
        return False
    try:
        return torch.ones(2, device="cuda").sum().item() == 2
    except (RuntimeError, AssertionError):
        return False


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has bfloat16 instructions. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    ceiling = os.environ.get("ONEDNN_MAX_CPU_ISA", "ALL").upper()
    return (
        torch.cpu._is_avx512_bf16_supported()
        and torch.backends.cpu.get_cpu_capability() == "AVX512"
        and not ceiling.endswith(("SSE41", "AVX", "AVX2", "CORE", "VNNI"))
    )


def keep_few_kernels() -> None:
    """Cap oneDNN's caches, which would keep 100 MB of kernels, a set for each size of batch.

    It reads these variables once, at its first use.
    """
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "16")


def reuse_freed_memory() -> None:
    """Stop glibc from returning each step's tensors to the system, only to fault them in again."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)


class Dropout(nn.Module):
    """Dropout whose mask is a random stretch of one long mask, as drawing bits is slow."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._keep = 1 - rate
        self._mask = torch.empty(0)

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        if len(self._mask) < 1.5 * x.numel():
            self._mask = x.new_empty(2 * x.numel()).bernoulli_(self._keep).div_(self._keep)
        start = int(torch.randint(len(self._mask) - x.numel(), ()))
        return x * self._mask[start : start + x.numel()].view(x.shape)


class AdamW:
    """PyTorch's fused AdamW without `torch.optim.Optimizer`, whose first use loads a compiler."""

    def __init__(self, parameters: Iterable[nn.Parameter], rate: float) -> None:
        self._rate = rate
        self._state = [
            (p, torch.zeros_like(p), torch.zeros_like(p), p.new_zeros(())) for p in parameters
        ]

    @torch.no_grad()
    def step(self, share: float) -> None:
        """Apply the gradients at this share of the learning rate, and clear them."""
        active = [entry for entry in self._state if entry[0].grad is not None]
        if not active:
            return
        parameters, means, squares, counts = map(list, zip(*active, strict=True))
        adamw(
            *(parameters, [p.grad for p in parameters], means, squares, [], counts),
            lr=self._rate * share,
            beta1=0.9,
            beta2=0.98,
            eps=1e-8,
            weight_decay=0.01,
            amsgrad=False,
            maximize=False,
            fused=True,
        )
        for parameter in parameters:
            parameter.grad = None
