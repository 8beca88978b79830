"""Pretrained networks that turn pixels into features."""

import shutil
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn import functional

from vise_kg.errors import ViseError, suggest
from vise_kg.files.hub import WEIGHTS_FILE
from vise_kg.models.pretrained import Pretrained, is_siglip, is_timm

_CLIP_STAGES = {f"layer{stage + 1}": f"stages.{stage}" for stage in range(4)}


class Backbone(nn.Module):
    """Any timm model, or an image model of transformers with a pooled output, such as DINOv2 or SigLIP 2."""

    mean: Tensor
    std: Tensor

    def __init__(self, pretrained: Pretrained) -> None:
        super().__init__()
        self._kept_in_eval: list[nn.BatchNorm2d] = []
        self._folder, self._is_timm = pretrained.folder, is_timm(pretrained.folder)
        try:
            self.network = _load_timm(self._folder) if self._is_timm else _load_transformers(self._folder)
        except Exception as error:  # Neither library has an error class of its own.
            raise ViseError(f"Cannot load the backbone in {self._folder}: {error}") from error
        self._two_stages = pretrained.two_stages and hasattr(self.network, "forward_intermediates")
        self._two_blocks = pretrained.two_blocks
        if self._two_blocks and hasattr(self.network, "head"):  # CLIP's attention is passed over, and gets no gradient.
            self.network.head.requires_grad_(False)
        for name in ("mean", "std"):
            values = torch.tensor(getattr(pretrained.preprocessing, name)).view(1, 3, 1, 1) * 255
            self.register_buffer(name, values, persistent=False)
        self.eval()

    def forward(self, pixels: Tensor) -> Tensor:
        """[batch, height, width, 3] bytes to [batch, features]. That order in memory is already channels-last."""
        images = (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.std
        if self._two_blocks:
            return _joined(*(block.mean((2, 3)) for block in self._last_blocks(images)[-2:]))
        if self._two_stages:
            last, (earlier, _) = self.network.forward_intermediates(images, indices=2)
            return _joined(earlier.mean((2, 3)), self.network.forward_head(last, pre_logits=True))
        features: Tensor = self.network(images) if self._is_timm else self.network(pixel_values=images).pooler_output
        return features.flatten(1)

    def _own_name(self, part: str) -> str:
        """CLIP's ResNet has other names for the usual ones."""
        return _CLIP_STAGES.get(part, part) if hasattr(self.network, "stages") else part

    def _last_blocks(self, images: Tensor) -> list[Tensor]:
        maps = self.network.forward_intermediates(images, indices=[-2], stop_early=True, intermediates_only=True)
        for block in self.network.get_submodule(self._own_name("layer4")):
            maps.append(block(maps[-1]))
        return list(maps)

    def freeze(self, *, before: str = "", batch_norm: bool = False) -> None:
        """Stop training all that comes before a named part, such as `layer4`, and perhaps batch norm's statistics."""
        parts = dict(self.network.named_modules())
        before = self._own_name(before)
        if before not in parts:
            raise ViseError(f"The backbone has no part {before!r}.{suggest(before, parts)}")
        frozen = list(parts.values())[: list(parts).index(before)]
        for part in frozen:
            for parameter in part.parameters(recurse=False):
                parameter.requires_grad_(False)
        self._kept_in_eval = [
            part for part in (parts.values() if batch_norm else frozen) if isinstance(part, nn.BatchNorm2d)
        ]

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for part in self._kept_in_eval:
            part.eval()
        return self

    def save(self, folder: Path) -> None:
        """Write the weights as they are now, in the layout that they came in."""
        folder.mkdir(parents=True, exist_ok=True)
        try:
            if self._is_timm:
                shutil.copyfile(self._folder / "config.json", folder / "config.json")
                weights = {name: tensor.contiguous() for name, tensor in self.network.state_dict().items()}
                (folder / WEIGHTS_FILE).write_bytes(save(weights))
            else:
                self.network.save_pretrained(folder)
        except SafetensorError as error:
            raise ViseError(f"Cannot write the fine-tuned backbone to {folder}: {error}") from error


def _joined(*parts: Tensor) -> Tensor:
    return torch.cat([functional.normalize(part.float()) for part in parts], dim=1)


def quiet_transformers() -> Any:
    """The transformers module, without its reports on weights that we leave out on purpose."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def _load_timm(folder: Path) -> Any:
    import timm

    return timm.create_model(f"local-dir:{folder.resolve()}", pretrained=True, num_classes=0)


def _load_transformers(folder: Path) -> Any:
    transformers = quiet_transformers()
    kind = transformers.SiglipVisionModel if is_siglip(folder) else transformers.AutoModel
    return kind.from_pretrained(folder, dtype=torch.float32, trust_remote_code=False)
