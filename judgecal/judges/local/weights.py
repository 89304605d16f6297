"""From the text after `local:` to a GGUF file on this machine, and a name for exactly those weights."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import huggingface_hub as hub
from filelock import FileLock
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError

from judgecal.errors import BadInput, CannotJudge, JudgecalError
from judgecal.files import replacing, write_file
from judgecal.judges.local.convert import QUANTISATION, check_convertible, convert
from judgecal.records import digest

_USUAL_BUILDS = ("Q4_K_M", "Q4_0", "Q8_0")
_DESCRIPTIONS = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"]
_PART = re.compile(r"-\d{5}-of-\d{5}(?=\.gguf$)")


class Weights(NamedTuple):
    path: Path
    name: str  # by content, so it is the same on every machine


def find_weights(model: str) -> Weights:
    """A .gguf file, or a hub repo: `owner/name`, or `owner/name:Q8_0` to choose among its GGUF builds."""
    if not model.lower().endswith(".gguf"):
        return _from_hub(model)
    if not (path := Path(model).expanduser().absolute()).is_file():
        raise BadInput(f"local:{model}: there is no file {path}.")
    return Weights(path, f"gguf@{_content_hash(_parts(path))}")


def _from_hub(model: str) -> Weights:
    """The hub is asked only the first time, so the model works offline after that and never changes unasked."""
    folder = hub.cached_assets_path("judgecal", subfolder=digest(model))
    note = folder / "weights.txt"
    with FileLock(folder / "lock"):
        if note.exists():
            name, path = note.read_text(encoding="utf-8").splitlines()
            if (folder / path).exists():
                return Weights(folder / path, name)
        with _hub_errors(model):
            weights = _download(model, folder)
        write_file(note, f"{weights.name}\n{weights.path}\n")
        return weights


@contextmanager
def _hub_errors(model: str) -> Iterator[None]:
    try:
        yield
    except GatedRepoError:
        raise BadInput(f"local:{model} is gated. Accept its terms on the Hugging Face hub and set HF_TOKEN.") from None
    except (RepositoryNotFoundError, HFValidationError):
        raise BadInput(
            f"local:{model} is neither a .gguf file nor a repo on the Hugging Face hub. "
            "Check the name, and set HF_TOKEN if the repo is private."
        ) from None
    except JudgecalError:
        raise
    except Exception as error:  # the hub's client raises whatever its HTTP library of the day does
        raise CannotJudge(f"local:{model} could not be fetched: {' '.join(str(error).split())}") from error


def _download(model: str, folder: Path) -> Weights:
    repo, _, build = model.partition(":")
    files = hub.list_repo_files(repo)
    if build or any(file.endswith(".gguf") for file in files):
        chosen = _choose_build(model, files)
        parts = [file for file in files if _PART.sub("", file) == _PART.sub("", chosen)]
        return find_weights(str(Path(hub.snapshot_download(repo, allow_patterns=parts)) / chosen))
    return _converted(repo, files, folder / "model.gguf")


def _choose_build(model: str, files: list[str]) -> str:
    firsts = {_PART.sub("", file): file for file in sorted(files, reverse=True) if file.endswith(".gguf")}
    builds = sorted(file for file in firsts.values() if "mmproj" not in file)
    repo, _, wanted = model.partition(":")
    for tag in [wanted] if wanted else [*_USUAL_BUILDS, ""]:
        ending = f"{tag.lower()}.gguf"
        if len(found := [file for file in builds if _PART.sub("", file).lower().endswith(ending)]) == 1:
            return found[0]
    raise BadInput(
        f"local:{model} does not name one GGUF file. The repo has {', '.join(builds) or 'none'}. "
        f"Choose by the end of its name, as in local:{repo}:Q8_0."
    )


def _converted(repo: str, files: list[str], target: Path) -> Weights:
    source = Path(hub.snapshot_download(repo, allow_patterns=_DESCRIPTIONS))
    check_convertible(repo, source)
    if not (tensors := [file for file in files if re.fullmatch(r"model[^/]*\.safetensors", file)]):
        raise BadInput(f"local:{repo} has neither GGUF nor safetensors weights. Name a GGUF build of the model.")
    hub.snapshot_download(repo, revision=source.name, allow_patterns=tensors)
    with replacing(target) as draft:
        convert(source, draft)
    # Named after what went in, since another release of `gguf` may write other bytes for the same weights.
    used = [source / file for file in sorted(files) if file in tensors + _DESCRIPTIONS]
    return Weights(target, f"{repo.rpartition('/')[2]}-{QUANTISATION}@{_content_hash(used)}")


def _parts(path: Path) -> list[Path]:
    """A large model comes as name-00001-of-00003.gguf and its siblings."""
    return sorted(file for file in path.parent.iterdir() if _PART.sub("", file.name) == _PART.sub("", path.name))


def _content_hash(paths: Iterable[Path]) -> str:
    hashes = []
    for path in paths:
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)[:12]
