"""From the text after `local:` to a GGUF file on this machine, and a name for exactly those weights."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
import msgspec
from filelock import FileLock
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError
from msgspec import Struct

from judgecal.errors import BadInput, CannotJudge
from judgecal.files import replacing, write_file
from judgecal.judges.local.convert import QUANTISATION, check_convertible, convert
from judgecal.judges.local.template import guarded_template
from judgecal.records import digest

_USUAL_BUILDS = ("Q4_K_M", "Q4_0", "Q8_0")
_DESCRIPTIONS = ["config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"]


class Weights(Struct, frozen=True):
    path: str
    name: str  # by content, so it is the same on every machine
    template: str


def find_weights(model: str) -> Weights:
    """A .gguf file, or a hub repo: `owner/name`, or `owner/name:Q8_0` to choose among its GGUF builds."""
    if not model.lower().endswith(".gguf"):
        # The hub is asked only the first time, so a model works offline after that and never changes unasked.
        return _once([model], lambda folder: _download(model, folder))
    if not (path := Path(model).expanduser().absolute()).is_file():
        raise BadInput(f"local:{model}: there is no file {path}.")
    states = [
        (str(part), part.stat().st_size, part.stat().st_ctime_ns, part.stat().st_mtime_ns) for part in _parts(path)
    ]
    return _once(states, lambda _: _described(path))


def _once(key: object, prepare: Callable[[Path], Weights]) -> Weights:
    """Prepare weights in a folder of the user's Hugging Face cache, unless some process has done so already."""
    folder = hub.cached_assets_path("judgecal", subfolder=digest(key))
    note = folder / "weights.json"
    with FileLock(folder / "lock"):
        if note.exists() and Path((known := msgspec.json.decode(note.read_bytes(), type=Weights)).path).exists():
            return known
        weights = prepare(folder)
        write_file(note, msgspec.json.encode(weights))
        return weights


def _described(path: Path) -> Weights:
    return Weights(str(path), f"gguf@{_content_hash(_parts(path))}", guarded_template(path))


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
    except Exception as error:  # the hub's client raises whatever its HTTP library of the day does
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise CannotJudge(
            f"local:{model} could not be fetched from the Hugging Face hub: {cause}. "
            "Check the name and the connection, or name a .gguf file on this machine."
        ) from error


def _download(model: str, folder: Path) -> Weights:
    repo, _, build = model.partition(":")
    with _hub_errors(model):
        files = hub.list_repo_files(repo)
    if build or any(file.endswith(".gguf") for file in files):
        chosen = _choose_build(model, files)
        return _described(_fetch(repo, [file for file in files if _whole(file) == _whole(chosen)]) / chosen)
    return _converted(repo, files, folder / "model.gguf")


def _fetch(repo: str, files: list[str], revision: str | None = None) -> Path:
    with _hub_errors(repo):
        return Path(hub.snapshot_download(repo, revision=revision, allow_patterns=files))


def _choose_build(model: str, files: list[str]) -> str:
    """The first part of the one build that is meant."""
    firsts = {_whole(file): file for file in sorted(files, reverse=True) if file.endswith(".gguf")}
    builds = sorted(file for file in firsts.values() if "mmproj" not in file)
    repo, _, wanted = model.partition(":")
    for tag in [wanted] if wanted else [*_USUAL_BUILDS, ""]:
        ending = f"{tag.lower()}.gguf"
        if len(found := [file for file in builds if _whole(file).lower().endswith(ending)]) == 1:
            return found[0]
    if not builds:
        raise BadInput(f"local:{model}: the repo has no GGUF builds to choose from. Try local:{repo}.")
    raise BadInput(
        f"local:{model} does not name one of the repo's builds: {', '.join(builds)}. "
        f"Choose by the end of its name, as in local:{repo}:Q8_0."
    )


def _converted(repo: str, files: list[str], target: Path) -> Weights:
    source = _fetch(repo, _DESCRIPTIONS)
    check_convertible(repo, source)
    if not (tensors := [file for file in files if re.fullmatch(r"model[^/]*\.safetensors", file)]):
        raise BadInput(f"local:{repo} has neither GGUF nor safetensors weights. Name a GGUF build of the model.")
    _fetch(repo, tensors, revision=source.name)
    with replacing(target) as draft:
        convert(source, draft)
    # Named after what went in, since another release of `gguf` may write other bytes for the same weights.
    used = [source / file for file in sorted(files) if file in tensors + _DESCRIPTIONS]
    name = f"{repo.rpartition('/')[2]}-{QUANTISATION}@{_content_hash(used)}"
    return Weights(str(target), name, guarded_template(target))


def _whole(name: str) -> str:
    """A large model comes in parts: name-00001-of-00003.gguf and its siblings."""
    return re.sub(r"-\d{5}-of-\d{5}(?=\.gguf$)", "", name)


def _parts(path: Path) -> list[Path]:
    return sorted(file for file in path.parent.iterdir() if _whole(file.name) == _whole(path.name))


def _content_hash(paths: Iterable[Path]) -> str:
    hashes = []
    for path in paths:
        with path.open("rb") as file:
            hashes.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digest(hashes)[:12]
