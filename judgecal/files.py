"""Writing a file all at once, and finding the files that ship with judgecal."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write. It takes the place of `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    try:
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_file(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)


def bundled(name: str) -> Path:
    """The folder `app`, `rubrics` or `labels`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return (package / "_bundled" if (package / "_bundled").is_dir() else package.parent) / name


def scratch_folder(workspace: Path) -> Path:
    """Where a workspace keeps locks and caches. Git ignores it, and deleting it loses no label."""
    folder = workspace / ".judgecal"
    if not (folder / ".gitignore").exists():
        write_file(folder / ".gitignore", "*\n")
    return folder
