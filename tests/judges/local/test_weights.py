import json
from pathlib import Path

import pytest

from judgecal.errors import BadInput, CannotJudge

hub = pytest.importorskip("huggingface_hub")
find_weights = pytest.importorskip("judgecal.judges.local.weights").find_weights


@pytest.fixture
def repo(tiny_gguf, tmp_path, monkeypatch):
    """Stands in for the hub, which holds the files of this folder. Gives the names that have been fetched."""
    folder, fetched = tmp_path / "repo", []

    def download(_, revision, allow_patterns):
        fetched.extend(allow_patterns)
        return str(folder)

    folder.mkdir()
    monkeypatch.setattr(hub, "list_repo_files", lambda _: sorted(path.name for path in folder.iterdir()))
    monkeypatch.setattr(hub, "snapshot_download", download)
    return fetched


def hub_fails(monkeypatch, error):
    def fail(_):
        raise error

    monkeypatch.setattr(hub, "list_repo_files", fail)


def test_a_file_is_named_by_its_content(tiny_gguf):
    name = find_weights(str(tiny_gguf("one.gguf"))).name
    assert find_weights(str(tiny_gguf("elsewhere/two.gguf"))).name == name
    assert find_weights(str(tiny_gguf("one.gguf", "{{ messages[0] }}"))).name != name


def test_every_part_of_a_model_is_in_its_name(tiny_gguf):
    first = tiny_gguf("big-00001-of-00002.gguf")
    tiny_gguf("big-00002-of-00002.gguf")
    name = find_weights(str(first)).name
    tiny_gguf("big-00002-of-00002.gguf", "other")
    assert find_weights(str(first)).name != name


def test_a_file_that_cannot_serve_is_refused(tiny_gguf, tmp_path):
    (tmp_path / "page.gguf").write_text("<html>Not found</html>")
    tiny_gguf("base.gguf", template="")
    for name, cause in {"absent": "no file", "page": "not a whole GGUF", "base": "no chat template"}.items():
        with pytest.raises(BadInput, match=cause):
            find_weights(str(tmp_path / f"{name}.gguf"))


@pytest.mark.parametrize(
    ("model", "wanted"),
    [("a/b", ["b-Q4_K_M.gguf"]), ("a/b:f16", ["b-F16-00001-of-00002.gguf", "b-F16-00002-of-00002.gguf"])],
)
def test_only_one_build_of_a_repo_is_fetched(repo, tiny_gguf, model, wanted):
    for name in ("b-Q8_0", "b-Q4_K_M", "b-F16-00001-of-00002", "b-F16-00002-of-00002", "mmproj-F16"):
        tiny_gguf(f"repo/{name}.gguf")
    assert Path(find_weights(model).path).name == wanted[0]
    assert repo == wanted


def test_an_unknown_build_lists_those_that_there_are(repo, tiny_gguf):
    tiny_gguf("repo/b-Q8_0.gguf")
    with pytest.raises(BadInput, match=r"b-Q8_0\.gguf"):
        find_weights("a/b:Q2_K")


def test_a_model_works_offline_after_the_first_time(repo, tiny_gguf, monkeypatch):
    tiny_gguf("repo/b.gguf")
    weights = find_weights("a/b")
    hub_fails(monkeypatch, ConnectionError("no route"))
    assert find_weights("a/b") == weights
    with pytest.raises(CannotJudge, match=r"local:a/c could not be fetched.*no route"):
        find_weights("a/c")


def test_a_name_that_is_no_repo_is_bad_input(tiny_gguf):
    with pytest.raises(BadInput, match=r"neither a \.gguf file nor a repo"):
        find_weights("two words")


@pytest.mark.parametrize(
    ("config", "cause"), [({"model_type": "gpt2"}, "architecture is gpt2"), ({"model_type": "llama"}, "tokenizer")]
)
def test_a_model_that_cannot_be_converted_is_refused_before_its_weights_are_fetched(repo, tmp_path, config, cause):
    (tmp_path / "repo/config.json").write_text(json.dumps(config))
    (tmp_path / "repo/model.safetensors").touch()
    with pytest.raises(BadInput, match=cause):
        find_weights("a/b")
    assert "model.safetensors" not in repo


@pytest.mark.parametrize(
    ("architecture", "splitter", "pre_tokenizer"), [("llama", "Digits", "smollm"), ("smollm3", "Split", "smaug-bpe")]
)
def test_each_family_is_converted_as_itself(repo, tmp_path, architecture, splitter, pre_tokenizer):
    sizes = ["num_hidden_layers", "max_position_embeddings", "hidden_size", "intermediate_size", "num_attention_heads"]
    files = {
        "config.json": {"model_type": architecture, "vocab_size": 2, "rms_norm_eps": 1e-6} | dict.fromkeys(sizes, 1),
        "tokenizer_config.json": {"chat_template": "{{ messages }}"},
        "tokenizer.json": {
            "pre_tokenizer": {"pretokenizers": [{"type": splitter}, {"type": "ByteLevel"}]},
            "model": {"vocab": {"a": 0}},
            "added_tokens": [],
        },
    }
    for name, content in files.items():
        (tmp_path / "repo" / name).write_text(json.dumps(content))
    header = json.dumps({"model.norm.weight": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}).encode()
    (tmp_path / "repo/model.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + bytes(4))

    fields = pytest.importorskip("gguf").GGUFReader(find_weights("a/b").path).fields
    assert fields["general.architecture"].contents() == architecture
    assert fields["tokenizer.ggml.pre"].contents() == pre_tokenizer
