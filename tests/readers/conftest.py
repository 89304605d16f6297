import json

import pytest


@pytest.fixture
def saved(tmp_path):
    """Writes text or bytes as they are, and anything else as JSON or JSON Lines."""

    def save(content, name="data.csv"):
        if not isinstance(content, str | bytes):
            content = "\n".join(map(json.dumps, content if name.endswith(".jsonl") else [content]))
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
