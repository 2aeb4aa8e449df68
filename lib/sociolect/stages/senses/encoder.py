"""Vectors of words in their sentences, on a GPU or a CPU."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from sociolect.core.errors import SociolectError
from sociolect.stages.senses import int8, networks
from sociolect.stages.senses.hub import Source, load_splitter
from sociolect.stages.senses.pieces import Rows, offsets_of, ranges

T = TypeVar("T")
_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16, "int8": torch.float32}
# A CPU is quickest while a batch's activations fit in its cache; a GPU must be kept full.
_BATCH_PIECES = {"cpu": 384, "cuda": 65_536}


class Encoder:
    """`precision` auto is half precision on a GPU, and int8 for BERT's family on an x86 processor."""

    def __init__(
        self, source: Source, device: str = "cpu", precision: str = "auto", *, compiled: bool = True
    ) -> None:
        from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig, AutoModel, AutoModelForMaskedLM

        self.source, self.device, self.splitter = source, torch.device(device), load_splitter(source)
        may_predict = type(source.load(AutoConfig)) in MODEL_FOR_MASKED_LM_MAPPING
        auto_class = AutoModelForMaskedLM if may_predict else AutoModel
        self.model, report = source.load(auto_class, dtype=torch.float32, output_loading_info=True)
        self.has_head = may_predict and not report["missing_keys"] and self.splitter.mask_id is not None
        body = self.model.base_model
        self.precision = self._chosen(precision, networks.is_bert(body))
        self.model.requires_grad_(False).eval().to(self.device, _DTYPES[self.precision])
        if networks.is_bert(body):
            convert = int8.Int8Linear if self.precision == "int8" else lambda linear: linear
            self.network = networks.PackedBert(
                body, convert, compiled=compiled and self.device.type == "cuda"
            )
        else:
            self.network = networks.AnyEncoder(body)
        self.batch_pieces = _BATCH_PIECES[self.device.type]
        self.pieces_encoded = 0
        # Once glibc has freed a block this large it keeps smaller ones, where it would fault in each
        # layer's activations anew, at up to a third of the time.
        torch.empty(30 << 20, dtype=torch.uint8)

    def encode(
        self, rows: Rows, layers: Sequence[int], finish: Callable[[np.ndarray, Tensor], T]
    ) -> Iterator[tuple[np.ndarray, T]]:
        """For each batch, the numbers of its targets and `finish(those numbers, their vectors)`.

        A vector is the layers' states, concatenated, averaged over the target's pieces. It stays on the
        device, and nothing here waits for the device. Running out of memory halves the batch, for good.
        """
        lengths = np.diff(rows.offsets)
        order = np.argsort(-lengths, kind="stable")
        bounds = offsets_of(lengths[order])
        place_of_target = np.argsort(order)[rows.row]
        targets = np.argsort(place_of_target, kind="stable")
        target_bounds = np.searchsorted(place_of_target[targets], np.arange(len(order) + 1))
        first = 0
        while first < len(order):
            end = max(first + 1, int(np.searchsorted(bounds, bounds[first] + self.batch_pieces, "right")) - 1)
            inside = targets[target_bounds[first] : target_bounds[end]]
            starts = bounds[place_of_target[inside]] - bounds[first] + rows.start[inside]
            try:
                with torch.inference_mode():
                    result = finish(
                        inside, self._vectors(rows, order[first:end], starts, rows.size[inside], layers)
                    )
            except torch.OutOfMemoryError:
                if end == first + 1:
                    raise
                self.batch_pieces = int(bounds[end] - bounds[first]) // 2
                continue
            self.pieces_encoded += int(bounds[end] - bounds[first])
            yield inside, result
            first = end

    def gather(
        self, rows: Rows, layers: Sequence[int], finish: Callable[[np.ndarray, Tensor], Tensor]
    ) -> np.ndarray:
        """What `finish` makes of every target, in the targets' order. There must be at least one."""
        targets, results = zip(*self.encode(rows, layers, finish), strict=True)
        return torch.cat(results).cpu().numpy()[np.argsort(np.concatenate(targets))]

    def vectors(self, rows: Rows, layers: Sequence[int]) -> np.ndarray:
        return self.gather(rows, layers, lambda _, vectors: vectors)

    @torch.inference_mode()
    def logits(self, last_states: Tensor) -> Tensor:
        """The masked-LM head's scores of every piece, from states of the last layer."""
        if not self.has_head:
            raise SociolectError(f"{self.source.name} has no masked-LM head to predict substitutes with.")

        # Architectures name their heads differently, but all feed them the body's output.
        def swap(module: torch.nn.Module, inputs: tuple, output: dict) -> None:
            output["last_hidden_state"] = last_states[None].to(_DTYPES[self.precision])

        with self.model.base_model.register_forward_hook(swap):
            return self.model(input_ids=self.on_device(np.array([[self.splitter.mask_id]]))).logits[0].float()

    def resemblance(self, word: str) -> Tensor:
        """The cosine of each piece's centred input embedding with the word's."""
        table, (centre, norms) = self.model.get_input_embeddings().weight, self._embedding_spread
        pieces = self.splitter.tokenizer.encode(f" {word}", add_special_tokens=False).ids
        direction = torch.nn.functional.normalize(table[pieces].mean(dim=0) - centre, dim=0)
        return ((table @ direction - centre @ direction) / norms).float()

    @cached_property
    def _embedding_spread(self) -> tuple[Tensor, Tensor]:
        table = self.model.get_input_embeddings().weight
        centre = table.mean(dim=0)
        return centre, torch.cat([(some - centre).norm(dim=1) for some in table.split(4096)])

    @cached_property
    def piece_words(self) -> np.ndarray:
        """Each piece in lower case, or empty if it cannot start a word."""
        tokenizer = self.splitter.tokenizer
        after = tokenizer.encode("a", add_special_tokens=False).ids
        texts = tokenizer.decode_batch([[*after, piece] for piece in range(self.model.config.vocab_size)])
        return np.array([text.partition(" ")[2].strip().lower() for text in texts], object)

    def on_device(self, values: np.ndarray) -> Tensor:
        tensor = torch.from_numpy(np.ascontiguousarray(values))
        return (
            tensor.pin_memory().to(self.device, non_blocking=True) if self.device.type == "cuda" else tensor
        )

    def _vectors(
        self, rows: Rows, batch: np.ndarray, starts: np.ndarray, sizes: np.ndarray, layers: Sequence[int]
    ) -> Tensor:
        lengths = rows.offsets[batch + 1] - rows.offsets[batch]
        distinct, counts = np.unique(-lengths, return_counts=True)
        ids = self.on_device(rows.ids[ranges(rows.offsets[batch], lengths)])
        positions = self.on_device(ranges(np.zeros_like(lengths), lengths))
        wanted, slots = np.unique(ranges(starts, sizes), return_inverse=True)
        shapes = list(zip(counts.tolist(), (-distinct).tolist(), strict=True))
        states = torch.cat(self.network(ids, positions, shapes, self.on_device(wanted), layers), dim=1)
        bags = self.on_device(slots), states.float(), self.on_device(offsets_of(sizes)[:-1])
        return torch.nn.functional.embedding_bag(*bags, mode="mean")

    def _chosen(self, precision: str, is_bert: bool) -> str:
        can_int8 = self.device.type == "cpu" and is_bert and int8.is_supported()
        if precision == "int8" and not can_int8:
            raise SociolectError(
                "senses.precision = int8 needs an x86 processor with AVX2 and a BERT or RoBERTa. Use auto."
            )
        if precision != "auto":
            return precision
        if self.device.type == "cuda":
            return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
        return "int8" if can_int8 else "fp32"
