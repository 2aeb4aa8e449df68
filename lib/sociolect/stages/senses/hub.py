"""Finding an encoder's files, on the Hugging Face hub, in a folder or on object storage."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path
from upath import UPath

from sociolect.core.errors import SociolectError, explained
from sociolect.stages.senses.pieces import Splitter
from sociolect.warehouse.paths import locate

_MAX_PIECES = 512
_SUFFIXES = (".json", ".txt", ".safetensors", ".bin")
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_HUB_SECONDS = 10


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
            if "://" in self.name or Path(self.name).is_dir():
                folder = self._local_copy() if "://" in self.name else self.name
                return auto_class.from_pretrained(folder, **options)
            cached = _cached(self.name, self.revision)
            # Without a vocabulary's file transformers would not fail, but make up an empty one.
            if cached and any(any(cached.glob(pattern)) for pattern in _VOCABULARIES):
                with suppress(OSError):  # the weights may be yet to fetch
                    return auto_class.from_pretrained(cached, **options)
            _require_on_hub(self.name, self.revision)
            with explained("HF_HOME"):
                return auto_class.from_pretrained(self.name, revision=self.revision, **options)
        except (OSError, ValueError) as error:
            raise SociolectError(f"Cannot load the encoder {self.name}: {error}") from error

    def _local_copy(self) -> Path:
        """Fetched once for each machine, whose workers share it."""
        folder = user_cache_path("sociolect") / f"encoder-{self.revision}"
        if folder.exists():  # no lock, since the cache may be read-only
            return folder
        with explained("XDG_CACHE_HOME"), FileLock(folder.with_suffix(".lock")):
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
    """Pin a model's name, and a branch or tag if given, to the cached commit, or else to the hub's."""
    from huggingface_hub import hf_hub_download

    folder = locate(name)
    try:
        if "://" in name or folder.is_dir():
            name, config, revision = str(folder), folder / "config.json", _digest(folder)
        else:
            if not (cached := _cached(name, revision)):
                _require_on_hub(name, revision)
                with explained("HF_HOME"):
                    cached = Path(hf_hub_download(name, "config.json", revision=revision)).parent
            config = UPath(cached, "config.json")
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
    """Copy an encoder, once loaded, to where executors can read it without the internet."""
    folder = locate(destination) / source.name.rpartition("/")[2]
    is_folder = "://" in source.name or Path(source.name).is_dir()
    _copy(locate(source.name if is_folder else str(_cached(source.name, source.revision))), folder)
    return folder


def _cached(name: str, revision: str | None) -> Path | None:
    """The revision's folder in the hub's cache, which may not yet hold all of its files."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json", revision=revision)
    return Path(config).parent if isinstance(config, str) else None


def _require_on_hub(name: str, revision: str | None) -> None:
    """One short request. A download would try again and again for each file, for minutes in all."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(name, "config.json", revision=revision), timeout=_HUB_SECONDS)
    except Exception as error:  # its HTTP client's errors share no other class with its own
        why = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SociolectError(
            f"senses.model: {name} is no model folder, is not fully downloaded, and could not be had from "
            f"the Hugging Face hub ({why}). Check the name and the network, or use a copy that "
            "`sociolect fetch --to` has made on another machine."
        ) from error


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
