import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForMaskedLM, AutoTokenizer

from senses.tiny_encoders import save_tiny
from sociolect.core.errors import SociolectError
from sociolect.stages.common.context_vectors import unit
from sociolect.stages.senses import int8, networks
from sociolect.stages.senses.encoder import Encoder
from sociolect.stages.senses.hub import find, load_splitter
from sociolect.stages.senses.pieces import Splitter, Targets
from sociolect.stages.senses.worker import choose_device
from sociolect.text.words import tokenise

SENTENCES = [
    "My Python bites",
    "the code runs , zebra code is fast !",
    "python",
    "a quux is a long snake",
    "my code runs",
]
LAYERS = (2, 3)


def every_word(sentences):
    tokens = tokenise(pa.array(sentences, pa.string()))
    return Targets(tokens.rows, np.arange(len(tokens.ids)) - tokens.offsets[tokens.rows])


def rows_of(encoder, sentences, **options):
    return encoder.splitter.rows(pa.array(sentences), every_word(sentences), **options)


def by_transformers(folder, sentences):
    """Each word's mean state, from one padded batch and the tokeniser's character offsets."""
    batch = AutoTokenizer.from_pretrained(folder)(
        sentences, padding=True, return_offsets_mapping=True, return_tensors="pt"
    )
    model = AutoModelForMaskedLM.from_pretrained(folder)
    with torch.no_grad():
        hidden = model(
            batch.input_ids, attention_mask=batch.attention_mask, output_hidden_states=True
        ).hidden_states
    states, vectors = torch.cat([hidden[layer] for layer in LAYERS], dim=-1), []
    for sentence, spans, of_sentence in zip(sentences, batch.offset_mapping, states, strict=True):
        start = 0
        for word in sentence.split(" "):
            vectors.append(of_sentence[(spans[:, 1] > start) & (spans[:, 0] < start + len(word))].mean(dim=0))
            start += len(word) + 1
    return torch.stack(vectors).numpy()


@pytest.fixture(scope="module", params=["bert", "roberta", "distilbert"])
def folder(request, tmp_path_factory):
    return save_tiny(tmp_path_factory.mktemp(request.param), request.param)


@pytest.fixture
def encoder(tiny_bert):
    return Encoder(find(tiny_bert), precision="fp32")


@pytest.mark.parametrize("batch_pieces", [1, 40, 10_000])
def test_each_vector_is_that_of_the_words_own_pieces_in_a_padded_batch(folder, batch_pieces):
    encoder = Encoder(find(folder), precision="fp32")
    encoder.batch_pieces = batch_pieces
    vectors = encoder.vectors(rows_of(encoder, SENTENCES), LAYERS)
    np.testing.assert_allclose(vectors, by_transformers(folder, SENTENCES), atol=1e-4)


def test_words_past_512_pieces_have_their_own_vectors(tiny_bert, encoder):
    half = " ".join(np.random.default_rng(0).permutation(["zebra", "python", "quux", "code"] * 40))
    halves = [half, " ".join(reversed(half.split()))]
    rows = rows_of(encoder, [" ".join(halves)])
    assert len(rows.ids) > 512 >= np.diff(rows.offsets).max()
    np.testing.assert_allclose(encoder.vectors(rows, LAYERS), by_transformers(tiny_bert, halves), atol=1e-4)


def test_the_head_predicts_what_transformers_predicts(folder):
    encoder = Encoder(find(folder), precision="fp32")
    rows = encoder.splitter.rows(
        pa.array(["my zebra bites"]), Targets(np.array([0]), np.array([1])), masked=True
    )
    tokenizer = AutoTokenizer.from_pretrained(folder)
    assert rows.ids.tolist() == tokenizer("my[MASK] bites").input_ids
    expected = AutoModelForMaskedLM.from_pretrained(folder)(torch.tensor(rows.ids)[None].long()).logits[
        0, rows.start
    ]
    np.testing.assert_allclose(
        encoder.logits(torch.tensor(encoder.vectors(rows, (4,)))), expected.detach(), atol=1e-4
    )


@settings(max_examples=60)
@given(
    st.lists(st.text(st.sampled_from("abZé9 .'\n中\u0301\u200b😀"), max_size=40), min_size=1, max_size=4),
    st.booleans(),
)
def test_a_targets_pieces_spell_its_word_wherever_the_windows_fall(tiny_bert, sentences, by_characters):
    tokenizer = load_splitter(find(tiny_bert)).tokenizer
    splitter = Splitter(tokenizer, 44, None)
    splitter.splits_like_bert = not by_characters
    sentences = [f"{text} {text} {text} end" for text in sentences]
    rows = splitter.rows(pa.array(sentences), every_word(sentences))
    assert np.diff(rows.offsets).max() <= 44
    words = tokenise(pa.array(sentences)).to_lists().flatten().to_pylist()
    for word, start, size in zip(words, rows.offsets[rows.row] + rows.start, rows.size, strict=True):
        assert rows.ids[start : start + size].tolist() == tokenizer.encode(word, add_special_tokens=False).ids


@settings(max_examples=60)
@given(st.lists(st.text(max_size=30), min_size=1, max_size=3))
def test_any_text_gives_each_word_pieces_inside_its_row(folder, sentences):
    sentences = [f"{text} [MASK] a" for text in sentences]
    splitter = load_splitter(find(folder))
    rows = splitter.rows(pa.array(sentences), every_word(sentences))
    assert splitter.mask_id not in rows.ids
    assert (rows.size > 0).all()
    assert ((rows.start > 0) & (rows.start + rows.size < np.diff(rows.offsets)[rows.row])).all()


@pytest.mark.parametrize("masked", [False, True])
@given(st.integers(1, 6))
def test_a_reach_cuts_each_row_to_so_many_pieces_beside_its_word(tiny_bert, masked, reach):
    splitter = load_splitter(find(tiny_bert, None))
    whole, cut = (
        splitter.rows(pa.array(SENTENCES), every_word(SENTENCES), masked=masked, reach=each)
        for each in (None, reach)
    )

    def parts(rows, target):
        first, end = rows.offsets[rows.row[target] : rows.row[target] + 2]
        ids, start = rows.ids[first:end].tolist(), rows.start[target]
        return ids[1:start], ids[start : start + rows.size[target]], ids[start + rows.size[target] : -1]

    for target in range(len(whole.row)):
        before, word, after = parts(whole, target)
        assert parts(cut, target) == (before[-reach:], word, after[:reach])


def test_placeholders_reach_the_encoder_as_plain_words(encoder):
    assert (
        rows_of(encoder, ["xxuser is xxnum"]).ids.tolist() == rows_of(encoder, ["someone is 10"]).ids.tolist()
    )


def test_identical_sentences_are_encoded_once(encoder):
    vectors = encoder.vectors(rows_of(encoder, ["my code runs"] * 50), LAYERS)
    assert encoder.pieces_encoded == 5
    assert (vectors[:3] == vectors[-3:]).all()


def test_no_layer_past_the_last_needed_runs(encoder):
    encoder.network.blocks[3].query_key_value = None
    assert encoder.vectors(rows_of(encoder, SENTENCES), LAYERS).shape[1] == 64


@pytest.mark.skipif(not int8.is_supported(), reason="int8 needs x86")
def test_int8_is_near_fp32_and_does_not_depend_on_batch_mates(tiny_bert, encoder):
    quantised = Encoder(find(tiny_bert), precision="int8")
    together = quantised.vectors(rows_of(quantised, SENTENCES), LAYERS)
    alone = np.concatenate([quantised.vectors(rows_of(quantised, [text]), LAYERS) for text in SENTENCES])
    np.testing.assert_array_equal(together, alone)
    assert (unit(together) * unit(encoder.vectors(rows_of(encoder, SENTENCES), LAYERS))).sum(
        axis=1
    ).min() > 0.99


def test_half_precision_is_near_fp32(tiny_bert, encoder):
    rows = rows_of(encoder, SENTENCES)
    halved = Encoder(find(tiny_bert), precision="bf16").vectors(rows, LAYERS)
    assert (unit(halved) * unit(encoder.vectors(rows, LAYERS))).sum(axis=1).min() > 0.99


def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing(encoder):
    rows, network = rows_of(encoder, SENTENCES), encoder.network
    expected = encoder.vectors(rows, LAYERS)

    def small_card(ids, *others):
        if len(ids) > room:
            raise torch.OutOfMemoryError
        return network(ids, *others)

    encoder.network, room = small_card, 15
    np.testing.assert_allclose(encoder.vectors(rows, LAYERS), expected, atol=1e-5)
    room = 2
    with pytest.raises(torch.OutOfMemoryError):
        encoder.vectors(rows, LAYERS)


def test_the_compiled_part_is_one_graph_for_all_blocks_and_batch_sizes(encoder):
    graphs, rows = [], rows_of(encoder, SENTENCES)
    expected = encoder.vectors(rows, LAYERS)

    def record(graph, inputs):
        graphs.append(graph)
        return graph.forward

    encoder.network.finish = torch.compile(
        networks._Block.finish, dynamic=True, fullgraph=True, backend=record
    )
    encoder.batch_pieces = 20
    np.testing.assert_allclose(encoder.vectors(rows, LAYERS), expected, atol=1e-5)
    assert len(graphs) <= 2  # a batch of one piece is a special case


@pytest.mark.parametrize(
    ("addresses", "visible", "cards", "device"),
    [(["2"], "", 0, "cpu"), (["2"], "", 4, "cuda:2"), (["3"], "2,3", 2, "cuda:1"), ([], "", 1, "cuda:0")],
)
def test_a_task_finds_its_gpu(monkeypatch, addresses, visible, cards, device):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert choose_device(addresses, cards) == device


def test_a_folder_without_a_model_and_a_missing_layer_are_explained(tmp_path, tiny_bert):
    with pytest.raises(SociolectError, match="no model folder"):
        find(str(tmp_path))
    assert find(tiny_bert).layers((1, -1)) == (1, 4)
    with pytest.raises(SociolectError, match="layers 1 to 4"):
        find(tiny_bert).layers((5,))


def test_text_in_senses_out_needs_no_spark():
    check = "import sys, sociolect.stages.senses.counting; assert 'pyspark' not in sys.modules"
    subprocess.run([sys.executable, "-c", check], check=True)
