import pytest


@pytest.fixture
def tiny_gguf(tmp_path, monkeypatch):
    """Writes a well-formed GGUF file of an architecture that nobody knows. The cache is a temporary one."""
    gguf = pytest.importorskip("gguf")
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda _, subfolder: made(tmp_path / "cache" / subfolder))

    def write(name, template="{{ messages }}"):
        path = tmp_path / name
        writer = gguf.GGUFWriter(made(path.parent) / path.name, "made-up")
        writer.add_token_list(["a", "<end>"])
        writer.add_token_types([gguf.TokenType.NORMAL, gguf.TokenType.CONTROL])
        if template:
            writer.add_chat_template(template)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.close()
        return path

    return write


def made(folder):
    folder.mkdir(parents=True, exist_ok=True)
    return folder
