"""Keyed pseudonyms for authors. The key is never stored with the tables."""

import hashlib
import os
import re
import secrets
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from platformdirs import user_config_path

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.authors import as_written, plain_name, plain_names
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.warehouse.reader import Reader

KEY_VARIABLE = "SOCIOLECT_KEY"
KEY_PROPERTY = "sociolect.key_check"
_MIN_KEY_CHARACTERS = 8

# u/name, /u/name, a profile's address, or its community r/u_name. Markdown may escape the underscores.
MENTION_HINT = r"[uU]/|/user/|/u\\?_"
_MENTION = re.compile(
    r"((?<![A-Za-z0-9])(?:u/|r/u\\?_)|(?:reddit\.com|(?<![\w.]))/user/)((?:[A-Za-z0-9_-]|\\[_-]){3,})",
    re.IGNORECASE | re.ASCII,
)
_WORD = re.compile(r"(?:[A-Za-z0-9_-]|\\[_-]){3,}")


@dataclass(frozen=True)
class Pseudonyms:
    key: bytes = field(repr=False)
    forum: str | None = None  # the same name on two sites need not be one person

    def of_column(self, names: pa.Array) -> pa.Array:
        """The first 8 bytes of BLAKE2s(key, name), in hex, of each plain name. A placeholder has none."""
        return self.of_plain(plain_names(names))

    def of_plain(self, names: pa.Array) -> pa.Array:
        """The same for names that are already plain, or null."""
        keyed = pc.binary_join_element_wise(self._prefix, names.drop_null().cast(pa.binary()), b"")
        hashes = map(hashlib.blake2s, keyed.to_numpy(zero_copy_only=False))
        known = as_hex(np.frombuffer(b"".join(map(hashlib.blake2s.digest, hashes)), np.int64)[::4])
        return pc.replace_with_mask(pa.nulls(len(names), pa.string()), names.is_valid(), known)

    def of(self, name: str) -> str:
        """The same for one name, even a placeholder: u/deleted is masked like any mention."""
        return hashlib.blake2s(self._prefix + plain_name(name).encode()).hexdigest()[:16]

    def of_typed(self, name: str) -> list[str]:
        """Every pseudonym under which that author may be stored, today's first. None for a placeholder.

        Format 1 hashed a name as its source spelled it, so that u/name was someone else.
        """
        if (plain := plain_names(pa.array([name]))[0].as_py()) is None:
            return []
        forms = [plain, unicodedata.normalize("NFD", plain), name]
        spellings = [start + form for start in ("", "u/", "/u/", "user/", "/user/") for form in forms]
        return list(dict.fromkeys(self.of_plain(as_written(pa.array(spellings))).to_pylist()))

    def in_text(self, text: str) -> str:
        return _MENTION.sub(lambda match: match[1] + self.of(match[2].replace("\\", "")), text)

    def beside_mentions(self, text: str) -> str:
        """After `in_text`: a mentioned name that stands bare too, as a link's label, gives it away."""
        mentioned = {match[2] for match in _MENTION.finditer(text)}

        def masked(match: re.Match[str]) -> str:
            word = match[0].replace("\\", "")
            for name in dict.fromkeys((word, word.strip("_"), word.strip("_-"))):  # it may be in italics
                if self.of(name) in mentioned:
                    return word.replace(name, f"u/{self.of(name)}", 1)
            return match[0]

        return _WORD.sub(masked, text) if mentioned else text

    def in_community(self, name: str) -> str:
        """A user's profile page is the community `u_<name>`."""
        return f"u_{self.of(name[2:])}" if name.startswith("u_") else name

    @property
    def _prefix(self) -> bytes:
        # A key in front is sound for BLAKE2, which has no length extension, and quicker than its keyed mode.
        return self.key if self.forum in (None, "reddit") else self.key + f"{self.forum}:".encode()

    @property
    def check(self) -> str:
        """Tells keys apart, and is slow enough not to help in guessing one."""
        return hashlib.pbkdf2_hmac("sha256", self.key, b"sociolect key check", 200_000).hex()[:16]


def as_hex(numbers: np.ndarray) -> pa.Array:
    """Pseudonyms, from their 8 bytes each."""
    text = pa.py_buffer(numbers.tobytes().hex().encode())
    return pa.Array.from_buffers(pa.binary(16), len(numbers), [None, text]).cast(pa.string())


def key_path() -> Path:
    return user_config_path("sociolect") / "key"


def load_pseudonyms(reader: Reader, forum: str | None, key: str | None = None) -> Pseudonyms:
    """With the given key, the environment's, or this user's, which is made on first use."""
    expected = reader.properties(COMMENTS).get(KEY_PROPERTY)
    key = key or os.environ.get(KEY_VARIABLE) or _saved_key(reader, create=expected is None)
    if len(key.strip()) < _MIN_KEY_CHARACTERS:
        raise SociolectError(
            f"{KEY_VARIABLE} needs {_MIN_KEY_CHARACTERS} characters or more, best random ones."
        )
    pseudonyms = _keyed(key, forum)
    if expected not in (None, pseudonyms.check):
        raise SociolectError(
            f"{reader.warehouse} was made with a different pseudonym key; this one would give each author "
            f"a second identity. Set {KEY_VARIABLE} to the original key, or use a new warehouse."
        )
    return pseudonyms


def pseudonyms_at_hand(forum: str | None) -> Pseudonyms:
    """For a look that stores nothing: with the key that an ingest would use, or else with a passing one."""
    saved = key_path().read_text() if key_path().exists() else secrets.token_hex()
    return _keyed(os.environ.get(KEY_VARIABLE) or saved, forum)


def _keyed(key: str, forum: str | None) -> Pseudonyms:
    return Pseudonyms(hashlib.sha256(key.strip().encode()).digest(), forum)


def _saved_key(reader: Reader, *, create: bool) -> str:
    path = key_path()
    if not path.exists():
        # A key made on a cluster's driver would be lost with it.
        if not create or not reader.warehouse.is_local:
            raise SociolectError(f"Set {KEY_VARIABLE} to the pseudonym key of {reader.warehouse}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", dir=path.parent, delete=False) as file:  # for the user's eyes alone
            file.write(secrets.token_hex(32) + "\n")
        if not path.exists():  # only now, so that a full disk leaves no empty key
            Path(file.name).rename(path)
    return path.read_text()
