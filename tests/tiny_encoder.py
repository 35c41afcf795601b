"""A one-layer BERT made on the spot. A word's vector is its theme's axis plus a little of its own."""

import json
import re

import numpy as np
from corpora import SYNONYMS, THEMES
from onnx import TensorProto, helper, numpy_helper, save_model
from safetensors.numpy import load_file, save_file

from foto.vectors.sentences.calibration import PAIRS

WIDTH, WINDOW = 64, 32
OTHER_WORDS = "alpha bravo charlie shop order late denied volcano paypal refunds gift card c fail 2fa xylophone pending"


def write_encoder(folder, seed=0):
    rng = np.random.default_rng(seed)

    def own(scale=1.0):
        return rng.normal(0, scale / WIDTH**0.5, WIDTH)

    vectors = {"[UNK]": own(0.01)} | {word: own() for word in OTHER_WORDS.split()}
    for axis, words in zip(np.eye(WIDTH), THEMES, strict=False):
        vectors |= {word: axis + own(0.7) for word in words.split()}
    vectors |= {synonym: vectors[word] + own(0.3) for synonym, word in SYNONYMS.items()}
    for word, sentence in PAIRS.items():
        vectors[word] = own()
        vectors[max(re.findall(r"[a-z]+", sentence.lower()), key=len)] = vectors[word] + own(1.5)

    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "unk_token": "[UNK]", "vocab": {word: i for i, word in enumerate(vectors)}},
    }
    config = {"model_type": "bert", "hidden_act": "gelu", "num_hidden_layers": 1, "num_attention_heads": 2}
    config |= {"layer_norm_eps": 1.0, "max_position_embeddings": WINDOW}
    weights = {
        "embeddings.word_embeddings.weight": 8 * np.array(list(vectors.values())),
        "embeddings.position_embeddings.weight": np.zeros((WINDOW, WIDTH)),
        "embeddings.token_type_embeddings.weight": np.zeros((2, WIDTH)),
    }
    layer = "encoder.layer.0"
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        weights |= {f"{name}.LayerNorm.weight": np.ones(WIDTH), f"{name}.LayerNorm.bias": np.zeros(WIDTH)}
    attention = [f"attention.{name}" for name in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"{layer}.{name}.weight"] = rng.normal(0, 0.02, (WIDTH, WIDTH))
        weights[f"{layer}.{name}.bias"] = np.zeros(WIDTH)

    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "config.json").write_text(json.dumps(config))
    save_file({name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors")
    return folder


def write_onnx_encoder(folder, outputs=("last_hidden_state",), external=False):
    """A token's state is its embedding, and a pooled output is their maximum. Returns each word's state."""
    write_encoder(folder)
    table = load_file(folder / "model.safetensors")["embeddings.word_embeddings.weight"]
    (folder / "model.safetensors").unlink()
    (folder / "config.json").write_text('{"model_type": "table"}')
    nodes, given = [helper.make_node("Gather", ["table", "input_ids"], ["states"])], []
    for name in outputs:
        if name == "last_hidden_state":
            nodes.append(helper.make_node("Identity", ["states"], [name]))
        else:
            nodes.append(helper.make_node("ReduceMax", ["states"], [name], axes=[1], keepdims=0))
        shape = ["texts", "tokens", WIDTH] if name == "last_hidden_state" else ["texts", WIDTH]
        given.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["texts", "tokens"])
    graph = helper.make_graph(nodes, "table", [ids], given, [numpy_helper.from_array(table, "table")])
    model = helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 13)])
    (folder / "onnx").mkdir()
    save_model(model, folder / "onnx/model.onnx", save_as_external_data=external, location="model.onnx_data")
    return dict(zip(json.loads((folder / "tokenizer.json").read_text())["model"]["vocab"], table, strict=True))


def write_modules(folder, *modules, **settings):
    """As sentence-transformers saves them. Each is a class, its settings, and any weights."""
    listed = [{"path": "", "type": "sentence_transformers.models.Transformer"}]
    for place, (name, config, *weights) in enumerate(modules, start=1):
        listed.append({"path": f"{place}_{name}", "type": f"sentence_transformers.models.{name}"})
        (own := folder / listed[-1]["path"]).mkdir(exist_ok=True)
        (own / "config.json").write_text(json.dumps(config))
        for arrays in weights:
            save_file(arrays, own / "model.safetensors")
    (folder / "modules.json").write_text(json.dumps(listed))
    (folder / "config_sentence_transformers.json").write_text(json.dumps(settings))
    return str(folder)
