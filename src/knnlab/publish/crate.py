"""The RO-Crate metadata of an archive."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from knnlab.publish.citation import Author, Citation


def describe(
    citation: Citation, files: Iterable[str], datasets: Iterable[Mapping[str, str]]
) -> dict[str, Any]:
    crate = ROCrate()

    def entity(identifier: str, kind: str, name: str, /, **more: object) -> ContextEntity:
        properties = {"@type": kind, "name": name} | {k: v for k, v in more.items() if v}
        return crate.add(ContextEntity(crate, identifier, properties))

    def author(number: int, person: Author) -> ContextEntity:
        place = person.affiliation
        return entity(
            person.orcid or f"#author-{number}",
            "Person" if person.is_person else "Organization",
            person.name,
            affiliation=place and {"@id": entity(f"#{quote(place)}", "Organization", place).id},
        )

    root = crate.root_dataset
    root["name"], root["description"] = citation.title, citation.abstract
    root["datePublished"] = citation.date
    if citation.version:
        root["version"] = citation.version
    if citation.doi:
        root["identifier"] = f"https://doi.org/{citation.doi}"
    if citation.authors:
        root["author"] = [author(*numbered) for numbered in enumerate(citation.authors, 1)]
    licences = [entity(url, "CreativeWork", url.rpartition("/")[2]) for url in citation.licences]
    licences = licences or [entity("#no-licence", "CreativeWork", "No licence is stated")]
    root["license"] = licences if licences[1:] else licences[0]
    root["isBasedOn"] = [
        entity(
            f"#{dataset['dataset']}-{dataset['fingerprint'][:12]}",  # either may be shared
            "CreativeWork",
            dataset["dataset"],
            url=dataset["address"],
            conditionsOfAccess=dataset["terms"],
            identifier=f"sha256 of the parsed content: {dataset['fingerprint']}",
        )
        for dataset in datasets
    ]
    for name in files:
        crate.add_file(dest_path=name)
    return crate.metadata.generate()
