"""An encoder gives the vectors that its sentence-transformers settings describe, or is refused by name."""

import numpy as np
import pytest
from tiny_encoder import WIDTH, WINDOW, write_encoder, write_modules, write_onnx_encoder

import foto
from foto import devices
from foto.geometry import unit
from foto.vectors.sentences.encoder import Encoder

TEXT, MEAN = "refund parcel kettle", ("Pooling", {"pooling_mode": "mean"})
PROMPT = {"prompts": {"query": "alpha bravo ", "other": "charlie "}, "default_prompt_name": "query"}
DENSE = np.random.default_rng(0).normal(size=(8, WIDTH)).astype(np.float32)


def states_of(table, text=TEXT):
    return np.array([table[word] for word in text.split()])


def assert_gives(folder, expected, text=TEXT):
    np.testing.assert_allclose(Encoder(str(folder)).encode([text])[0], unit(expected), atol=1e-3)


@pytest.mark.parametrize(
    ("config", "pooled"),
    [
        ({"pooling_mode": "cls"}, lambda x: x[0]),
        ({"pooling_mode": "max"}, lambda x: x.max(axis=0)),
        ({"pooling_mode": "lasttoken"}, lambda x: x[2]),
        ({"pooling_mode": "weightedmean"}, lambda x: [1, 2, 3] @ x),
        ({"pooling_mode": ["mean_sqrt_len_tokens", "cls"]}, lambda x: np.r_[x.sum(axis=0) / 3**0.5, x[0]]),
        ({"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True}, lambda x: np.r_[x.max(0), x.mean(0)]),
    ],
)
def test_each_pooling_mode(tmp_path, config, pooled):
    table = write_onnx_encoder(tmp_path)
    assert_gives(write_modules(tmp_path, ("Pooling", config)), pooled(states_of(table)))


def test_layers_run_in_their_order_and_a_change_in_one_is_another_encoder(tmp_path):
    mean = states_of(write_onnx_encoder(tmp_path)).mean(axis=0)
    for weight in (DENSE, -DENSE):
        dense = (
            "Dense",
            {"activation_function": "torch.nn.Tanh"},
            {"linear.weight": weight, "linear.bias": DENSE[0, :8]},
        )
        write_modules(tmp_path, MEAN, ("Normalize", {}), dense, ("Normalize", {}), truncate_dim=6)
        assert_gives(tmp_path, np.tanh(weight @ unit(mean) + DENSE[0, :8])[:6])


def test_the_default_prompt_leads_each_piece_and_is_pooled_unless_the_model_says_otherwise(tmp_path):
    table = write_onnx_encoder(tmp_path)
    assert_gives(write_modules(tmp_path, MEAN, **PROMPT), states_of(table, f"alpha bravo {TEXT}").mean(axis=0))
    (tmp_path / "sentence_bert_config.json").write_text(f'{{"max_seq_length": {WINDOW}}}')
    write_modules(tmp_path, ("Pooling", {"pooling_mode": "mean", "include_prompt": False}), **PROMPT)
    assert_gives(tmp_path, unit(table["refund"]) + unit(table["parcel"]), "refund " * 30 + "parcel " * 30)


def test_jax_pools_as_the_cpu_does(tmp_path):
    pooling = {"pooling_mode": ["max", "lasttoken", "weightedmean", "cls"], "include_prompt": False}
    encoder = Encoder(write_modules(write_encoder(tmp_path), ("Pooling", pooling), **PROMPT))
    with devices.using("jax"):
        on_device = encoder.encode([TEXT, "parcel"])
    np.testing.assert_allclose(on_device, encoder.encode([TEXT, "parcel"]), atol=5e-3)


@pytest.mark.parametrize(
    ("outputs", "pooled"),
    [
        (["sentence_embedding"], np.max),
        (["embeddings"], np.max),
        (["last_hidden_state", "sentence_embedding"], np.max),
        (["pooler_output", "last_hidden_state"], np.mean),
    ],
)
def test_an_onnx_file_that_has_pooled_is_not_pooled_again(tmp_path, outputs, pooled):
    assert_gives(tmp_path, pooled(states_of(write_onnx_encoder(tmp_path, outputs)), axis=0))


@pytest.mark.parametrize(
    ("modules", "settings", "named"),
    [
        ([("Pooling", {"pooling_mode": "median"})], {}, "pooling mode 'median'"),
        ([("WeightedLayerPooling", {}), MEAN], {}, "module WeightedLayerPooling"),
        ([MEAN, ("Dense", {})], {}, "lacks 2_Dense/model.safetensors"),
        ([MEAN, ("Dense", {"activation_function": "own.Tanh"}, {"linear.weight": DENSE})], {}, "activation own.Tanh"),
        ([MEAN, ("Normalize", {"module_input_name": "token_embeddings"})], {}, "works on token_embeddings"),
        ([MEAN], {"model_type": "SparseEncoder"}, "is a SparseEncoder"),
        ([MEAN], {"default_prompt_name": "lost"}, "settings are damaged"),
    ],
)
def test_what_cannot_be_run_is_refused_by_name(tmp_path, modules, settings, named):
    with pytest.raises(foto.InputError, match=named):
        Encoder(write_modules(write_encoder(tmp_path), *modules, **settings))
