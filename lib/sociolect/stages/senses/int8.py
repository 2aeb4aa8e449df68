"""An 8-bit linear layer for x86 processors."""

import torch
from torch import Tensor, nn

_ZERO_POINT = 128


class Int8Linear(nn.Module):
    """Weights have a scale for each output, and activations one for each piece.

    One scale for a whole batch, as PyTorch's and ONNX Runtime's dynamic quantisation take, would make a
    vector depend on its batch mates, and lose more to BERT's few very large activations.
    """

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        # Without VNNI, pairs of products are summed in 16 bits, which 8-bit weights would overflow.
        self.scales = weight.abs().amax(dim=1).clamp_min(1e-12) / (127 if _has_vnni() else 63)
        rounded = (weight / self.scales[:, None]).round_().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(rounded, [512, weight.shape[1]])
        self.middle = torch.full((weight.shape[1],), _ZERO_POINT + 0.5)  # a cast truncates; the half rounds
        self.zeros = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach().float().clone()

    def forward(self, values: Tensor) -> Tensor:
        rows = values.reshape(-1, values.shape[-1])
        largest = torch.maximum(rows.amax(dim=1, keepdim=True), rows.amin(dim=1, keepdim=True).neg_())
        step = largest.clamp_min_(1e-6).div_(127)
        levels = torch.addcmul(self.middle, rows, step.reciprocal())
        levels = levels.to(torch.int16).to(torch.uint8)  # twice as quick as the direct cast
        product = torch.ops.onednn.qlinear_pointwise(
            levels,
            1.0,
            _ZERO_POINT,
            self.packed,
            self.scales,
            self.zeros,
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
        return torch.addcmul(self.bias, product, step, out=product).view(*values.shape[:-1], -1)


def is_supported() -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2"))


def _has_vnni() -> bool:
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_vnni") or capabilities.get("avx_vnni"))
