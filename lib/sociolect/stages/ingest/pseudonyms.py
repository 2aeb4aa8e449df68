"""Keyed pseudonyms for authors. The key is never stored with the tables."""

import hashlib
import os
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from platformdirs import user_config_path

from sociolect.core.errors import SociolectError
from sociolect.stages.ingest.tables import COMMENTS
from sociolect.warehouse.reader import Reader

KEY_VARIABLE = "SOCIOLECT_KEY"
KEY_PROPERTY = "sociolect.key_check"
_MIN_KEY_CHARACTERS = 8
_NO_AUTHOR = pa.array([None, "", "[deleted]", "[removed]", "[unknown]"])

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
        """The first 8 bytes of BLAKE2s(key, name), in hex. Case is ignored; a deleted account has none."""
        names = pc.utf8_lower(pc.ascii_trim_whitespace(names))
        is_known = pc.invert(pc.is_in(names, _NO_AUTHOR))
        keyed = pc.binary_join_element_wise(self._prefix, names.filter(is_known).cast(pa.binary()), b"")
        digests = b"".join(map(hashlib.blake2s.digest, map(hashlib.blake2s, keyed.to_pylist())))
        shortened = np.frombuffer(digests, np.uint64)[::4].tobytes().hex().encode()
        known = pa.Array.from_buffers(pa.binary(16), len(keyed), [None, pa.py_buffer(shortened)])
        return pc.replace_with_mask(pa.nulls(len(names), pa.string()), is_known, known.cast(pa.string()))

    def of(self, name: str) -> str:
        """The same for one name."""
        return hashlib.blake2s(self._prefix + name.strip().lower().encode()).hexdigest()[:16]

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
    pseudonyms = Pseudonyms(hashlib.sha256(key.strip().encode()).digest(), forum)
    if expected not in (None, pseudonyms.check):
        raise SociolectError(
            f"{reader.warehouse} was made with a different pseudonym key; this one would give each author "
            f"a second identity. Set {KEY_VARIABLE} to the original key, or use a new warehouse."
        )
    return pseudonyms


def _saved_key(reader: Reader, *, create: bool) -> str:
    path = key_path()
    if not path.exists():
        # A key made on a cluster's driver would be lost with it.
        if not create or not reader.warehouse.is_local:
            raise SociolectError(f"Set {KEY_VARIABLE} to the pseudonym key of {reader.warehouse}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            file.write(secrets.token_hex(32) + "\n")
    return path.read_text()
