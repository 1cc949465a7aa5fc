"""An archive for double-blind review. What knnlab wrote is rewritten, and the rest is searched."""

import json
import os
import platform
import re
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from knnlab.core.errors import InputError
from knnlab.publish import git
from knnlab.publish.citation import Citation
from knnlab.publish.contents import VENDOR
from knnlab.publish.manifest import ARCHIVED
from knnlab.publish.readme import KEPT_AS

ORIGIN = re.compile(rb'<span class="origin">.*?</span>', re.S)  # a page's commit and machine
PICTURE = re.compile(r"base64,[\w+/=]+")
WORD = re.compile(r"[^\W_]+")
OURS = "The knnlab authors"  # whom the licence of a checkout names, whoever works in it
CHANCE = 6  # bytes; a shorter text turns up in any large binary file
SHOWN = 10

Clues = dict[str, str]  # a text, and what it is


def conceal(files: dict[str, bytes], cited: Citation) -> None:
    """Take the authors, the commit and the machine out of the files that knnlab can rewrite."""
    name = f"{ARCHIVED}/provenance.json"
    files[name] = json.dumps(json.loads(files[name]) | {"source": None, "machine": None}).encode()
    for name in files:
        if name.startswith(f"{ARCHIVED}/") and name.endswith(".html"):
            files[name] = ORIGIN.sub(b"", files[name])
    kept = {
        "cff-version": "1.2.0",
        "message": "The authors are withheld for review.",
        "title": cited.title or "A study under review",
        "authors": [{"name": "Anonymous"}],
    }
    if "CITATION.cff" in files:
        files["CITATION.cff"] = yaml.safe_dump(kept, sort_keys=False, allow_unicode=True).encode()


def require_anonymous(files: Mapping[str, bytes], cited: Citation, folder: Path) -> list[str]:
    """Refuse what identifies an author. What may be innocent comes back as warnings."""
    certain, doubtful = _clues(cited, folder)
    package = b" ".join(files[name] for name in files if "src/knnlab/" in name)
    common = set(WORD.findall(_plain(package)))  # a login such as `root` identifies nobody
    clues = {text: what for text, what in (doubtful | certain).items() if text not in common}
    refused, warned = list[str](), list[str]()
    derived = f"{ARCHIVED}/", "ro-crate"  # these come last, as the remedy lies in their sources
    for name in sorted(files, key=lambda name: (name.startswith(derived), name)):
        is_own = not name.startswith(f"{VENDOR}/")
        for place, text in _found(name, files[name], clues):
            if is_own and text in certain:
                refused.append(f"{place}: {clues[text]}")
            elif is_own or text in certain:
                warned.append(f"{place}: {clues[text]}")
    if refused:
        raise InputError(
            "the archive would not be anonymous. Take these out, and run the same command again:\n"
            + "\n".join(f"  {line}" for line in list(dict.fromkeys(refused))[:SHOWN])
        )
    return [f"{line} may identify you." for line in list(dict.fromkeys(warned))[:SHOWN]]


def _clues(cited: Citation, folder: Path) -> tuple[Clues, Clues]:
    """What identifies the authors, and what also occurs in a citation of someone's paper."""
    known = git.identities(folder)
    people = [author.name for author in cited.authors if author.is_person] + known.names
    names = [author.name for author in cited.authors if author.name != OURS]
    names += [form for name in people if name != OURS for form in _forms(name)]
    addresses = [address for author in cited.authors for address in author.addresses]
    certain = {
        "the name of this host": [platform.node()],
        "your user name": [os.environ.get("USER", Path.home().name)],
        "the address of the study": [*map(_owner, [*known.remotes, *cited.links]), cited.doi],
        "an author's address": [*addresses, *known.emails],
        "an author's name": names,
    }
    doubtful = {
        "an author's family name": [author.family_name for author in cited.authors],
        "an author's affiliation": [author.affiliation for author in cited.authors],
    }
    return _by_text(certain), _by_text(doubtful)


def _by_text(texts: Mapping[str, list[str]]) -> Clues:
    """Each as its words alone."""
    pairs = ((text.encode(), what) for what, several in texts.items() for text in several)
    clues = {" ".join(WORD.findall(_plain(text))): what for text, what in pairs}
    return {text: what for text, what in clues.items() if len(text.encode()) > 2}


def _forms(name: str) -> list[str]:
    """
    >>> _forms("Ada King Byron")
    ['Ada King Byron', 'Ada Byron', 'Byron Ada']
    """
    words = name.split()
    return [name, f"{words[0]} {words[-1]}", f"{words[-1]} {words[0]}"] if words[1:] else [name]


def _owner(address: str) -> str:
    """The part that its other spellings, and its owner's other repositories, have too.

    >>> _owner("git@example.org:ada/study.git"), _owner("https://key@example.org/ada/study")
    ('example.org/ada', 'example.org/ada')
    """
    parts = re.split("[:/]", re.sub(r"^\w+://|[^/]*@|\.git$", "", address).strip("/"))
    return "/".join(parts[:-1] if parts[2:] else parts)


def _found(name: str, content: bytes, clues: Clues) -> Iterator[tuple[str, str]]:
    """Each place and clue, in any case, and whatever signs or line breaks part its words."""
    is_binary, text = b"\0" in content, PICTURE.sub("", _plain(content))
    shown = {kept: own for own, kept in KEPT_AS.items()}.get(name, name)
    for clue in clues:
        words = clue.split()
        pattern = r"[\W_]*".join(map(re.escape, words))
        whole = re.compile(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])")
        if whole.search(_plain(name.encode())):
            yield f"the name of the file {shown}", clue
        if all(word in text for word in words) and not (is_binary and len(clue.encode()) < CHANCE):
            for found in whole.finditer(text):
                line = text.count("\n", 0, found.start()) + 1
                yield shown if is_binary else f"{shown}, line {line}", clue


def _plain(content: bytes) -> str:
    """In lower case and without accents, which code often drops."""
    text = unicodedata.normalize("NFKD", content.decode(errors="replace")).casefold()
    return re.sub("[\u0300-\u036f]", "", text)
