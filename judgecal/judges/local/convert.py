"""Safetensors to GGUF without torch, for the SmolLM2 and SmolLM3 families."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import gguf
import numpy as np
from numpy.typing import NDArray

from judgecal.errors import BadInput

QUANTISATION = "Q4_0"  # llama.cpp has its fastest CPU kernels for this one


class _Family(NamedTuple):
    splitters: list[str]  # the steps of its pre-tokenizer
    pre_tokenizer: str  # llama.cpp's name for them


# By architecture. Both have a Llama's tensors.
_FAMILIES = {
    "llama": _Family(["Digits", "ByteLevel"], "smollm"),
    "smollm3": _Family(["Split", "ByteLevel"], "smaug-bpe"),
}


def check_convertible(repo: str, folder: Path) -> None:
    """Refuse what would convert into a model that runs but talks nonsense. The weights are not needed for this."""
    config, tokenizer = _json(folder / "config.json"), _json(folder / "tokenizer.json")
    splitters = [step["type"] for step in (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])]
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    family = _FAMILIES.get(config.get("model_type", ""))
    obstacles = {
        f"its architecture is {config.get('model_type', 'not given')}": not family,
        "its tokenizer is of another family": family and splitters != family.splitters,
        "it scales its position embeddings": rope.get("rope_type", rope.get("type", "default")) != "default",
        "its weights are already quantised": "quantization_config" in config,
        "it has no chat template": not _chat_template(folder),
    }
    if found := [obstacle for obstacle, present in obstacles.items() if present]:
        raise BadInput(
            f"local:{repo} has no GGUF file, and judgecal cannot convert it because {found[0]}. "
            "Name a GGUF build of the model instead: a hub repo that has one, or a .gguf file."
        )


def convert(folder: Path, target: Path) -> None:
    config = _json(folder / "config.json")
    writer = gguf.GGUFWriter(target, config["model_type"])
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config)
    _add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head_size = _head_size(config)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config.get("num_key_value_heads") or config["num_attention_heads"])
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_parameters", config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    tokens = {number: (text, gguf.TokenType.NORMAL) for text, number in tokenizer["model"]["vocab"].items()}
    for added in tokenizer["added_tokens"]:
        tokens[added["id"]] = (
            added["content"],
            gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED,
        )
    padded = [tokens.get(number, (f"[PAD{number}]", gguf.TokenType.UNUSED)) for number in range(config["vocab_size"])]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_FAMILIES[config["model_type"]].pre_tokenizer)
    writer.add_token_list([text for text, _ in padded])
    writer.add_token_types([kind for _, kind in padded])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_weights(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for file in sorted(folder.glob("model*.safetensors")):
        with gguf.utility.SafetensorsLocal(file) as tensors:
            for source_name, tensor in tensors.items():
                if (name := names.get_name(source_name, try_suffixes=(".weight", ".bias"))) is None:
                    raise BadInput(f"{file} holds {source_name}, which is no part of a Llama model.")
                values = _floats(tensor)
                if ".attn_q." in name or ".attn_k." in name:
                    values = _interleave_rotary_halves(values, _head_size(config))
                precision = _precision(name, values)
                writer.add_tensor(name, gguf.quantize(values, precision), raw_dtype=precision)


def _floats(tensor: gguf.utility.LocalTensor) -> NDArray[np.float32]:
    values = gguf.dequantize(np.asarray(tensor.mmap_bytes()), gguf.GGMLQuantizationType[tensor.dtype])
    return values.reshape(tensor.shape)


def _interleave_rotary_halves(values: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """Transformers rotates the two halves of each head against each other; llama.cpp rotates neighbours."""
    return values.reshape(-1, 2, head_size // 2, *values.shape[1:]).swapaxes(1, 2).reshape(values.shape)


def _precision(name: str, values: NDArray[np.float32]) -> gguf.GGMLQuantizationType:
    if values.ndim == 1 or values.shape[-1] % 32:
        return gguf.GGMLQuantizationType.F32
    return gguf.GGMLQuantizationType[QUANTISATION if name.startswith("blk.") else "Q8_0"]


def _head_size(config: dict[str, Any]) -> int:
    return int(config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"])


def _chat_template(folder: Path) -> object:
    return gguf.SpecialVocab(folder).chat_template


def _json(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}
