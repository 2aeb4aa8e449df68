"""Labelled uses of words: SemEval-2010 Task 14, SemEval-2013 Task 13, or a CSV."""

import lzma
import re
import tarfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import pyarrow as pa

from sociolect.core.errors import SociolectError
from sociolect.text.delimited import read_records
from sociolect.text.sentences import split_sentences
from sociolect.text.words import tokenise

CSV_COLUMNS = ("lemma", "text", "start", "end", "sense")
# SemEval-2010 does not mark its targets, so they are found by their forms.
_IRREGULAR = {
    "lay": "laid lain",
    "lie": "lay lain lying",
    "shave": "shaven",
    "stick": "stuck",
    "swear": "swore sworn",
    "swim": "swam swum",
    "analyze": "analyse analyses analysed analysing",
    "foot": "feet",
}


@dataclass(frozen=True)
class Instance:
    """One use of a lemma, at text[start:end]. `senses` are weighted; training instances have none."""

    lemma: str
    text: str
    start: int
    end: int
    senses: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Dataset:
    """`fuzzy` asks for the scorers of SemEval-2013."""

    name: str
    test: list[Instance]
    train: list[Instance]
    fuzzy: bool = False


def load(path: Path) -> Dataset:
    """Read a SemEval archive or its unpacked folder, or a CSV with `CSV_COLUMNS`."""
    if not path.exists():
        raise SociolectError(f"{path} does not exist.")
    if path.is_file() and not {".tar", ".tgz"} & set(path.suffixes):
        return _from_csv(path)
    try:
        files = read_files(path)
        key = _named(files, r"/all\.key$")
        if key and (contexts := _named(files, r"/xml-format/.*\.xml$")):
            return _semeval_2013(contexts, read_key(key[0]))
        if key and (test := _named(files, r"/test_data/.*\.xml$")):
            return _semeval_2010(test, _named(files, r"/training_data/.*\.xml$"), read_key(key[0]))
    except (tarfile.TarError, lzma.LZMAError, EOFError, ElementTree.ParseError) as error:
        raise SociolectError(f"{path} is damaged ({error}). Download it again.") from error
    raise SociolectError(
        f"{path} holds neither SemEval-2010 (test_data/ and all.key) nor SemEval-2013 (xml-format/ and "
        f"all.key). For your own data, give a CSV with the columns {', '.join(CSV_COLUMNS)}."
    )


def read_files(path: Path) -> dict[str, bytes]:
    """The files of a folder or an archive, by a name that starts with a slash."""
    if path.is_dir():
        found = (file for file in path.rglob("*") if file.suffix in (".xml", ".key"))
        return {f"/{file.relative_to(path).as_posix()}": file.read_bytes() for file in found}
    with tarfile.open(path) as archive:
        return {f"/{entry.name}": file.read() for entry in archive if (file := archive.extractfile(entry))}


def read_key(content: bytes) -> dict[str, dict[str, dict[str, float]]]:
    """A SemEval key, whose lines are `lemma instance sense[/weight]...`, as lemma → instance → weights."""
    key: dict[str, dict[str, dict[str, float]]] = {}
    for fields in map(str.split, content.decode().splitlines()):
        if len(fields) > 2:
            labels = (label.partition("/") for label in fields[2:])
            key.setdefault(fields[0], {})[fields[1]] = {name: float(w or 1) for name, _, w in labels}
    return key


def _named(files: dict[str, bytes], pattern: str) -> list[bytes]:
    return [files[name] for name in sorted(files) if re.search(pattern, name)]


def _semeval_2013(contexts: list[bytes], key: dict) -> Dataset:
    test = []
    for node in (node for content in contexts for node in ElementTree.fromstring(content)):
        lemma = node.attrib["id"].rpartition(".")[0]
        if senses := key.get(lemma, {}).get(node.attrib["id"]):
            start, end = int(node.attrib["tokenStart"]), int(node.attrib["tokenEnd"])
            test.append(Instance(lemma, node.text or "", start, end, senses))
    return Dataset("SemEval-2013", test, [], fuzzy=True)


def _semeval_2010(test_files: list[bytes], train_files: list[bytes], key: dict) -> Dataset:
    test, train = [], []
    for node in (node for content in test_files for node in ElementTree.fromstring(content)):
        lemma = node.tag.rpartition(".")[0]
        if senses := key.get(lemma, {}).get(node.tag):
            sentence = node.findtext("TargetSentence", "")
            span = _locate(lemma, [sentence, "".join(node.itertext())]) or (sentence, 0, len(sentence))
            test.append(Instance(lemma, *span, senses))
    for root in map(ElementTree.fromstring, train_files):
        lemma = root.tag.rpartition(".")[0]
        passages = split_sentences(pa.array([node.text or "" for node in root], pa.string())).to_pylist()
        train += [Instance(lemma, *found) for passage in passages if (found := _locate(lemma, passage))]
    return Dataset("SemEval-2010", test, train)


def _locate(lemma: str, sentences: Iterable[str]) -> tuple[str, int, int] | None:
    """The first sentence that holds a form of the lemma, and where."""
    base, _, part_of_speech = lemma.rpartition(".")
    forms = [base, f"{base}s", f"{base}es", f"{base[:-1]}ies", *_IRREGULAR.get(base, "").split()]
    if part_of_speech == "v":
        stems = (base, base.removesuffix("e"), base + base[-1], f"{base[:-1]}i")
        forms += [stem + ending for stem in stems for ending in ("ed", "ing")]
    pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, forms))})\b", re.IGNORECASE)
    return next(((text, *match.span()) for text in sentences if (match := pattern.search(text))), None)


def _from_csv(path: Path) -> Dataset:
    """Rows with an empty sense are the training examples."""
    instances = []
    for line, row in read_records(path, CSV_COLUMNS):
        lemma, text, sense = row["lemma"].strip(), row["text"], row["sense"].strip()
        # A spreadsheet or pandas may have written 12 as 12.0.
        span = [re.fullmatch(r"\s*([0-9]{1,9})(?:\.0*)?\s*", row[name]) for name in ("start", "end")]
        start, end = (int(match[1]) if match else -1 for match in span)
        if not lemma:
            raise SociolectError(f"{path}: line {line} has no lemma.")
        if not 0 <= start < end <= len(text) or not len(tokenise(pa.array([text[start:end]])).ids):
            raise SociolectError(
                f"{path}: line {line}: start {row['start']!r} and end {row['end']!r} mark no word. "
                "They count characters from 0, and end is just past the word."
            )
        instances.append(Instance(lemma, text, start, end, {sense: 1.0} if sense else {}))
    test = [instance for instance in instances if instance.senses]
    if not test:
        raise SociolectError(f"{path} has no row with a sense.")
    return Dataset(path.name, test, [instance for instance in instances if not instance.senses])
