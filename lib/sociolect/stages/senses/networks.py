"""Forward passes without padding.

A batch is sentences end to end, sorted by length. `shapes` lists its runs of equal length as
(sentences, length), and `wanted` the pieces whose states are returned, one tensor for each layer asked for.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

Shapes = Sequence[tuple[int, int]]
# Turns a linear layer into the form that runs: itself, or its 8-bit copy.
Convert = Callable[[nn.Linear], nn.Module]


def is_bert(model: nn.Module) -> bool:
    return (
        model.config.model_type in ("bert", "roberta", "xlm-roberta", "camembert")
        and getattr(model.config, "position_embedding_type", "absolute") == "absolute"
        and not model.config.is_decoder
    )


def first_position(model: nn.Module) -> int:
    """RoBERTa and its kin number positions from after their padding's id."""
    padding = getattr(getattr(model, "embeddings", None), "padding_idx", None)
    return 0 if padding is None else padding + 1


class PackedBert(nn.Module):
    """BERT's architecture. Only attention looks at sentence borders; all else sees one long matrix."""

    def __init__(self, model: nn.Module, convert: Convert, *, compiled: bool) -> None:
        super().__init__()
        self.embeddings, self.first_position = model.embeddings, first_position(model)
        self.heads = model.config.num_attention_heads
        self.blocks = nn.ModuleList(_Block(layer, convert) for layer in model.encoder.layer)
        model.encoder.layer = nn.ModuleList()  # frees the weights that were copied
        # Compiling fuses bias, activation, residual and normalisation. All blocks share the one graph.
        self.finish = torch.compile(_Block.finish, dynamic=True) if compiled else _Block.finish

    def forward(
        self, ids: Tensor, positions: Tensor, shapes: Shapes, wanted: Tensor, layers: Sequence[int]
    ) -> list[Tensor]:
        tables = self.embeddings
        states = tables.word_embeddings(ids) + tables.token_type_embeddings.weight[0]
        states = tables.LayerNorm(states + tables.position_embeddings(positions + self.first_position))
        found = {}
        for number, block in enumerate(self.blocks[: max(layers)], 1):
            attended = self._attend(block.query_key_value(states), shapes)
            if number == max(layers):  # no later layer needs the other pieces
                found[number] = self.finish(block, states[wanted], attended[wanted])
            else:
                states = self.finish(block, states, attended)
                if number in layers:
                    found[number] = states[wanted]
        return [found[number] for number in layers]

    def _attend(self, query_key_value: Tensor, shapes: Shapes) -> Tensor:
        attended = []
        for run, (sentences, length) in zip(_runs(query_key_value, shapes), shapes, strict=True):
            by_head = run.view(sentences, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            attended.append(F.scaled_dot_product_attention(*by_head).transpose(1, 2).reshape(len(run), -1))
        return torch.cat(attended) if len(attended) > 1 else attended[0]


class _Block(nn.Module):
    def __init__(self, layer: nn.Module, convert: Convert) -> None:
        super().__init__()
        parts = (layer.attention.self.query, layer.attention.self.key, layer.attention.self.value)
        joined = nn.Linear(parts[0].in_features, 3 * parts[0].out_features, device="meta")
        joined.weight = nn.Parameter(torch.cat([part.weight for part in parts]), requires_grad=False)
        joined.bias = nn.Parameter(torch.cat([part.bias for part in parts]), requires_grad=False)
        self.query_key_value, self.mix = convert(joined), convert(layer.attention.output.dense)
        self.widen, self.narrow = convert(layer.intermediate.dense), convert(layer.output.dense)
        self.activation = layer.intermediate.intermediate_act_fn
        self.first_norm, self.second_norm = layer.attention.output.LayerNorm, layer.output.LayerNorm

    def finish(self, states: Tensor, attended: Tensor) -> Tensor:
        states = self.first_norm(self.mix(attended).add_(states))
        return self.second_norm(self.narrow(self.activation(self.widen(states))).add_(states))


class AnyEncoder(nn.Module):
    """Any other architecture, through its own forward pass, on each run of equal length in turn."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model
        self.stacks = [
            (parent, name, stack)
            for parent in model.modules()
            for name, stack in parent.named_children()
            if name in ("layer", "layers") and isinstance(stack, nn.ModuleList)
        ]

    def forward(
        self, ids: Tensor, positions: Tensor, shapes: Shapes, wanted: Tensor, layers: Sequence[int]
    ) -> list[Tensor]:
        for parent, name, stack in self.stacks:
            # One more than needed, as some models normalise whichever state comes last.
            setattr(parent, name, stack[: max(layers) + 1])
        runs = [
            self.model(input_ids=run.view(shape), output_hidden_states=True).hidden_states
            for run, shape in zip(_runs(ids, shapes), shapes, strict=True)
        ]
        return [torch.cat([run[number].flatten(0, 1) for run in runs])[wanted] for number in layers]


def _runs(pieces: Tensor, shapes: Shapes) -> Sequence[Tensor]:
    return pieces.split([sentences * length for sentences, length in shapes])
