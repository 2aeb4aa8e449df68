"""Finding an encoder's files, on the Hugging Face hub, in a folder or on object storage."""

import hashlib
import json
import shutil
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path
from upath import UPath

from sociolect.core.errors import SociolectError
from sociolect.stages.senses.pieces import Splitter
from sociolect.warehouse.paths import locate

_MAX_PIECES = 512
_SUFFIXES = (".json", ".txt", ".safetensors", ".bin")


@dataclass(frozen=True)
class Source:
    """An encoder at a fixed revision: the hub's commit, or a hash of the folder's files."""

    name: str
    revision: str
    depth: int

    def load(self, auto_class: Any, **options: Any) -> Any:
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            name = self._local_copy() if "://" in self.name else self.name
            revision = {} if Path(name).is_dir() else {"revision": self.revision}
            return auto_class.from_pretrained(name, **revision, **options)
        except (OSError, ValueError) as error:
            raise SociolectError(f"Cannot load the encoder {self.name}: {error}") from error

    def _local_copy(self) -> Path:
        """Fetched once for each machine, whose workers share it."""
        folder = user_cache_path("sociolect", ensure_exists=True) / f"encoder-{self.revision}"
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                with TemporaryDirectory(dir=folder.parent) as unfinished:
                    _copy(locate(self.name), UPath(unfinished, "files"))
                    if _digest(UPath(unfinished, "files")) != self.revision:
                        raise ValueError("its files changed during the run")
                    Path(unfinished, "files").rename(folder)
        return folder

    def layers(self, numbers: tuple[int, ...]) -> tuple[int, ...]:
        """Layers count from 1, or back from -1, the last."""
        if any(not 1 <= abs(number) <= self.depth for number in numbers):
            raise SociolectError(
                f"senses.layers is {list(numbers)}, but {self.name} has the layers 1 to {self.depth}."
            )
        return tuple(number if number > 0 else self.depth + 1 + number for number in numbers)


def find(name: str, revision: str | None = None) -> Source:
    """Pin a model's name, and a branch, tag or commit if given, to what they stand for now."""
    from huggingface_hub import hf_hub_download

    folder = locate(name)
    try:
        if "://" in name or folder.is_dir():
            name, config, revision = str(folder), folder / "config.json", _digest(folder)
        else:
            config = UPath(hf_hub_download(name, "config.json", revision=revision))
            revision = config.parent.name
        fields = json.loads(config.read_text())
    except (OSError, ValueError) as error:
        raise SociolectError(
            f"senses.model: {name} is no model folder, and could not be had from the Hugging Face hub "
            f"({str(error).splitlines()[0]})"
        ) from error
    depth = fields.get("num_hidden_layers") or fields.get("n_layers")
    if not depth or fields.get("is_encoder_decoder"):
        raise SociolectError(f"senses.model: {name} is not a text encoder such as BERT or RoBERTa.")
    return Source(name, revision, depth)


def stage(source: Source, destination: str) -> UPath:
    """Copy the encoder to where executors can read it without the internet. Returns its folder there."""
    from huggingface_hub import snapshot_download

    folder = locate(destination) / source.name.rpartition("/")[2]
    if "://" in source.name or Path(source.name).is_dir():
        _copy(locate(source.name), folder)
    else:  # a repository may hold the same weights in five formats
        wanted = ["*.json", "*.txt", "*.safetensors"]
        files = snapshot_download(
            source.name, revision=source.revision, allow_patterns=wanted, ignore_patterns="*/*"
        )
        _copy(UPath(files), folder)
    return folder


@lru_cache(maxsize=1)
def load_splitter(source: Source) -> Splitter:
    from transformers import AutoConfig, AutoTokenizer

    tokenizer = source.load(AutoTokenizer)
    if not tokenizer.is_fast:
        raise SociolectError(f"senses.model: {source.name} has no tokenizer.json. Choose a model with one.")
    config = source.load(AutoConfig)
    positions = getattr(config, "max_position_embeddings", _MAX_PIECES)
    # RoBERTa and its kin keep their first two positions for padding.
    usable = positions if config.model_type == "bert" else positions - 2
    return Splitter(tokenizer.backend_tokenizer, min(usable, _MAX_PIECES), tokenizer.mask_token_id)


def _files(folder: UPath) -> list[UPath]:
    return sorted((path for path in folder.iterdir() if path.suffix in _SUFFIXES), key=str)


def _copy(folder: UPath, destination: UPath) -> None:
    destination.mkdir(parents=True, exist_ok=True)
    for path in _files(folder):
        with path.open("rb") as source, (destination / path.name).open("wb") as target:
            shutil.copyfileobj(source, target)


def _digest(folder: UPath) -> str:
    digest = hashlib.sha256()
    for path in _files(folder):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())  # type: ignore[call-overload]
    return digest.hexdigest()[:40]
