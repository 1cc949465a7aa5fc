"""Whom an archive credits, from the folder's CITATION.cff if it has one."""

from dataclasses import dataclass, field

import yaml

from knnlab.core.errors import InputError

LINKS = "url", "repository", "repository-code", "repository-artifact"
ADDRESSES = "email", "orcid", "website", "address", "alias"


@dataclass
class Author:
    name: str
    is_person: bool
    orcid: str = ""
    affiliation: str = ""
    family_name: str = ""
    addresses: list[str] = field(default_factory=list)  # by which the author can be looked up


@dataclass
class Citation:
    """Every field is optional here, also those that the format requires."""

    title: str = ""
    abstract: str = ""
    version: str = ""
    date: str = ""
    doi: str = ""
    authors: list[Author] = field(default_factory=list)
    licences: list[str] = field(default_factory=list)  # addresses
    links: list[str] = field(default_factory=list)  # to the study and its repository


def read(content: bytes | None) -> Citation:
    try:
        values = yaml.load(content or b"", yaml.BaseLoader) or {}  # all text: 1.10 is not 1.1
        names = values.get("license") or []
        licences = [f"https://spdx.org/licenses/{name}" for name in _several(names)]
        dois = [i.get("value") for i in values.get("identifiers") or [] if i.get("type") == "doi"]
        return Citation(
            title=str(values.get("title", "")),
            abstract=str(values.get("abstract", "")),
            version=str(values.get("version", "")),
            date=str(values.get("date-released", "")),
            doi=str(values.get("doi") or next(iter(dois), "")).rpartition("doi.org/")[2],
            authors=[_author(entry) for entry in values.get("authors") or []],
            licences=licences or _several(values.get("license-url") or []),
            links=[str(values[key]) for key in LINKS if values.get(key)],
        )
    except yaml.YAMLError as error:
        raise InputError(f"CITATION.cff is not valid YAML: {error}") from None
    except (AttributeError, TypeError):
        raise InputError(
            "CITATION.cff must map keys to values, and list each of its `authors` with `name`, "
            "or with `given-names` and `family-names`."
        ) from None


def _several(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _author(entry: dict[str, str]) -> Author:
    parts = ("given-names", "name-particle", "family-names", "name-suffix")
    person = " ".join(entry[part] for part in parts if entry.get(part))
    return Author(
        name=entry.get("name") or person or entry.get("alias") or "Anonymous",
        is_person="name" not in entry,
        orcid=entry.get("orcid", ""),
        affiliation=entry.get("affiliation", ""),
        family_name=entry.get("family-names", ""),
        addresses=[entry[key].rpartition("://")[2] for key in ADDRESSES if entry.get(key)],
    )
