"""A study of one's own: run in a thin folder, archived, unpacked, redrawn, rerun and verified."""

import getpass
import hashlib
import json
import re
import shutil
import socket
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
import requests
import yaml
from lab import Lab

from knnlab.cli import main
from knnlab.core.errors import InputError
from knnlab.publish import archive as archives
from knnlab.publish import citation, contents, crate
from knnlab.publish.verify.comparison import compare

MODEL = """
import numpy as np
from helpers.shift import shifted


class Mine:
    def __init__(self, power=1):
        self.power = power

    def fit(self, R):
        self.R, self.weights = R, shifted((R.T @ R).toarray() ** self.power)
        self.weights += np.loadtxt("prior.txt") + len(open("undeclared.txt").read())

    def scores(self, users):
        return self.R[users] @ self.weights
"""
STUDY = {
    "title": "Is <mine> any | good?",
    "algorithms": ["mine", "pop"],
    "protocol": {"kind": "leave_one_out", "repeats": 1},
    "claims": [{"says": "Mine beats pop.", "winner": "mine", "over": ["pop"]}],
}
OWN = {
    "my model.py": MODEL,
    "helpers/shift.py": "from shrinkage import shrunk as shifted\n",
    "prior.txt": "0.5\n",
    "undeclared.txt": "not to be published\n",
    "README.md": "My notes.\n",
    "examples/ratings.csv": "not source\n",
}
LIBRARY = {
    "shrinkage.py": "def shrunk(x):\n    return x / (x + 5)\n",
    "shrinkage-1.2.dist-info/METADATA": "Metadata-Version: 2.1\nName: shrinkage\nVersion: 1.2\n",
    "shrinkage-1.2.dist-info/RECORD": "shrinkage.py,,\n",
}
MINIMAL_CITATION = """
cff-version: 1.2.0
message: Cite this.
title: A shop
authors:
  - {given-names: Ada, family-names: Byron, affiliation: Analytical Engines}
  - name: The shop
"""
PAPERS = re.compile(r"KUNN|Yahoo|MovieLens|poster|Epanechnikov|five_of_seven|Table 3", re.I)


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("archive")
    write(root / "target", LIBRARY)  # as `pip install --target` leaves it
    random = np.random.default_rng(0)
    likes = [(u, 10 * (u % 3) + i) for u in range(60) for i in random.choice(10, 6, replace=False)]
    write(root, {"shop.csv": "user,item\n" + "".join(f"ann{u},jam{i}\n" for u, i in likes)})
    return root


@pytest.fixture(scope="module")
def snakemake(root):
    return f"PYTHONPATH={root}/target:$PYTHONPATH snakemake --cores 2"


@pytest.fixture(scope="module")
def lab(root, snakemake):
    lab = Lab(root / "my study")
    main(["init", str(lab.folder), "--data", str(root / "shop.csv")])
    config = yaml.safe_load((lab.folder / "config.yaml").read_text())
    mine = {"model": "my model.py:Mine", "files": ["prior.txt"], "grid": {"power": [1, 2]}}
    config["algorithms"] = {"mine": mine}
    config["studies"]["mine"] |= STUDY
    write(lab.folder, OWN | {"config.yaml": yaml.safe_dump(config)})
    lab.output = lab.run(f"{snakemake} archive")
    shutil.copyfile(lab.folder / "results/archive.zip", root / "archive.zip")
    return lab


@pytest.fixture(scope="module")
def held(lab, root):
    with zipfile.ZipFile(root / "archive.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def unpacked(lab, root, tmp_path):
    shutil.unpack_archive(root / "archive.zip", tmp_path / "unpacked")
    return Lab(tmp_path / "unpacked")


def test_it_holds_the_users_code_and_files_and_the_versions_of_their_libraries(held):
    for name in "my model.py", "helpers/shift.py", "prior.txt":
        assert held[name].decode() == OWN[name]
    beyond_the_pins = held["envs/models.txt"].lower().split()  # several, under the lowest versions
    assert b"shrinkage==1.2" in beyond_the_pins
    assert not {*beyond_the_pins} & {*held["vendor/knnlab/envs/requirements.txt"].split()}
    assert b"-r envs/models.txt" in held["Makefile"]
    assert json.loads(held["archived/provenance.json"])["versions"]["shrinkage"] == "1.2"
    assert json.loads(held["archive.json"])["format_version"] == 4
    sums = dict(line.split("  ")[::-1] for line in held["SHA256SUMS"].decode().splitlines())
    others = held.keys() - {"SHA256SUMS"}
    described = {unquote(e["@id"]) for e in json.loads(held["ro-crate-metadata.json"])["@graph"]}
    assert {name for name in described if not name.startswith(("#", "./", "http"))} == others
    assert sums == {name: hashlib.sha256(held[name]).hexdigest() for name in others}


def test_it_holds_no_data_and_says_what_it_left_out(lab, held):
    texts = {name: re.sub(rb'data:[^")]*', b"", content) for name, content in held.items()}
    assert [name for name in texts if re.search(rb"\b(ann|jam)\d+\b", texts[name])] == []
    assert not held.keys() & {"undeclared.txt", "examples/ratings.csv"}
    assert [name for name in held if name.endswith(".pickle") or "/work/" in name] == []
    assert "Warning: your code reads undeclared.txt" in lab.output
    assert "`data/shop.csv`, `undeclared.txt`" in held["README.md"].decode()


def test_it_speaks_of_this_study_alone(held):
    readme = held["README.md"].decode()
    assert r"# Is \<mine\> any \| good?" in readme
    assert "| Mine beats pop. | shop | supported | holds |" in readme
    assert held["README.own.md"].decode() == OWN["README.md"]
    told = [n for n in held if n.startswith(("archived/", "README", "archive.json", "ro-crate"))]
    for name in (name for name in told if not name.endswith((".png", ".pdf"))):
        text = re.sub(r'data:[^")]*|"@id": "(vendor|configs)/.*', "", held[name].decode())
        assert not PAPERS.search(text), name


def test_the_knnlab_in_it_builds_a_wheel_with_the_workflow(unpacked):
    from hatchling.builders.wheel import WheelBuilder

    (wheel,) = WheelBuilder(str(unpacked.folder / contents.VENDOR)).build(versions=["standard"])
    names = zipfile.ZipFile(wheel).namelist()
    for name in (
        "template/Snakefile",
        "template/studies/kunn/study.yaml",
        "workflow/runner/launch.py",
    ):
        assert f"knnlab/{name}" in names


def tables_and_figures(folder):
    found = [*folder.glob("claims.*"), *folder.glob("mine/*")]
    return {str(p.relative_to(folder)): p.read_bytes() for p in found if p.suffix != ".html"}


def test_its_own_knnlab_redraws_it_without_data_models_or_their_libraries(unpacked):
    (unpacked.folder / "my model.py").unlink()
    unpacked.run(f'PYTHONPATH="$PWD/{contents.VENDOR}/src" snakemake redraw --cores 2')
    redrawn = tables_and_figures(unpacked.folder / "results/redrawn")
    assert "mine/table.csv" in redrawn
    assert redrawn == tables_and_figures(unpacked.folder / "archived")


def test_a_rerun_refuses_other_data_and_verifies_with_the_same(root, unpacked, snakemake):
    rerun = f"{snakemake} --configfile archived/config.yaml"
    data = (root / "shop.csv").read_text()
    write(unpacked.folder, {"data/shop.csv": data + "bo,jam1\n", "undeclared.txt": "x" * 20})
    refusal = unpacked.run(rerun, succeeds=False)
    assert re.search(r"Error in prepare: .*shop.*(fingerprint|archive)", refusal)
    write(unpacked.folder, {"data/shop.csv": data})
    unpacked.run(rerun)
    assert " 0 differ." in unpacked.run(f"{rerun} -- verify")
    table = unpacked.folder / "archived/mine/table.csv"
    table.write_text(table.read_text().replace(",pop,0.", ",pop,1.", 1))
    assert "DIFFERS    mine/table.csv" in unpacked.run(f"{rerun} -- verify", succeeds=False)


def test_packing_again_gives_the_same_bytes_and_follows_an_edit(lab, root, snakemake):
    archive = lab.folder / "results/archive.zip"
    write(lab.folder, {"CITATION.cff": MINIMAL_CITATION})
    lab.run(f"{snakemake} archive")
    assert b"By Ada Byron, The shop." in zipfile.ZipFile(archive).read("README.md")
    (lab.folder / "CITATION.cff").unlink()
    lab.run(f"{snakemake} archive")
    assert archive.read_bytes() == (root / "archive.zip").read_bytes()


AUTHOR = (
    "given-names: Zoë, family-names: Quillfeather, email: zq@mill.example, orcid: '0000-0002-18'"
)
IDENTITY = "git config user.name 'Igor Vantongeren' && git config user.email iv@loom.example"
REMOTE = "git remote add origin git@forge.example:weavers/damping.git"


def test_an_anonymous_archive_names_nobody_recomputes_nothing_and_still_works(
    lab, snakemake, tmp_path
):
    shutil.copytree(lab.folder, tmp_path / "blind")
    blind, command = Lab(tmp_path / "blind"), f"USER=ivantong {snakemake} archive"
    archive = blind.folder / "results/archive.zip"
    write(blind.folder, {"CITATION.cff": f"authors: [{{{AUTHOR}}}]\ndoi: 10.5281/zenodo.77\n"})
    blind.run(f"git init -q && {IDENTITY} && {REMOTE} && git add Snakefile && git commit -qm s")
    provenance = json.loads((blind.folder / "results/provenance.json").read_bytes())
    private = ["Zoë", "Zo\\u00eb", "Quillfeather", "Vantongeren", "ivantong", "mill.example"]
    private += ["loom.example", "forge.example", "weavers", "0000-0002-18", "zenodo.77"]
    private += [blind.run("git rev-parse HEAD")[:12], provenance["machine"], str(tmp_path)]
    private += [provenance["source"]["commit"][:12]] if provenance["source"] else []
    # A short name is in any picture by chance.
    private += [name for name in (socket.gethostname(), getpass.getuser()) if len(name) > 9]

    def found():
        with zipfile.ZipFile(archive) as packed:
            every = b"".join(name.encode() + packed.read(name) for name in packed.namelist())
        return {text for text in private if text.encode() in every}

    blind.run(command)
    assert found() >= {"Quillfeather", "zenodo.77", private[11], provenance["machine"]}
    blind.run(f"{command} --config anonymous=true")
    assert "Jobs to run: 2" in blind.printed and found() == set()

    shutil.unpack_archive(archive, tmp_path / "reviewer")
    reviewer = Lab(tmp_path / "reviewer")
    reviewer.run("sha256sum --check --quiet SHA256SUMS && snakemake redraw --cores 2")
    outcome = compare(reviewer.folder / "results/redrawn", archive)
    assert outcome.differences == [] and outcome.cells > 50
    assert "on None" not in (reviewer.folder / "results/redrawn/report.html").read_text()
    config = "archived/config.yaml"  # from which a rerun starts
    assert (reviewer.folder / config).read_bytes() == zipfile.ZipFile(
        lab.folder / "results/archive.zip"
    ).read(config)

    write(blind.folder, {"README.md": "Notes.\n\nAsk VANTONGEREN, Igor.\n"})
    refusal = blind.run(f"{command} --config anonymous=true", succeeds=False)
    assert "README.md, line 3: an author's name" in refusal and not archive.exists()


def test_reference_replaces_the_studies_that_ran_and_leaves_the_others(lab, snakemake):
    reference = lab.folder / "results/reference"
    write(reference, {"mine/dropped.csv": "old", "other/table.csv": "kept"})
    lab.run(f"{snakemake} reference")
    assert tables_and_figures(reference) == tables_and_figures(lab.folder / "results")
    assert (reference / "other/table.csv").read_text() == "kept"
    assert not [*reference.rglob("*.html"), *reference.rglob("*.json")]


def material_of(folder, **changes):
    """The results of the unpacked archive in `folder`, to be packed again."""
    found = (path for path in (folder / "archived").rglob("*") if path.is_file())
    results = {str(path.relative_to(folder / "archived")): path for path in found}
    values = {"config": {}, "own": [], "data": [], "read": [], "packages": {}} | changes
    return archives.Holdings(folder, results, **values)


def test_under_git_it_names_the_commit_and_the_edits_that_it_includes(unpacked, tmp_path):
    unpacked.run("git init -q && git add Snakefile config.yaml")
    unpacked.run("git -c user.name=t -c user.email=t@example.org commit -qm t")
    unpacked.run("git config status.showUntrackedFiles no && echo '# more' >> config.yaml")
    warnings = archives.write(tmp_path / "again.zip", material_of(unpacked.folder))
    manifest = json.loads(zipfile.ZipFile(tmp_path / "again.zip").read("archive.json"))
    assert manifest["commit"] == unpacked.run("git rev-parse HEAD").strip()
    assert "config.yaml" in manifest["uncommitted_edits"] and "config.yaml" in warnings[0]
    assert "Snakefile" not in manifest["uncommitted_edits"]


def test_code_outside_the_folder_is_refused_and_data_stays_out_even_if_declared(
    tmp_path, monkeypatch
):
    write(tmp_path, {"outside.py": "", "study/data/shop.csv": "", "study/data/weights.txt": ""})
    monkeypatch.chdir(tmp_path / "study")
    with pytest.raises(InputError, match=r"Move \.\./outside\.py into this folder"):
        contents.source_files(Path(), ["../outside.py"], [])
    held = contents.source_files(Path(), ["data"], ["data/shop.csv"])
    assert [name for name in held if name.startswith("data")] == ["data/weights.txt"]


def test_the_archive_of_a_checkout_has_the_source_at_its_top():
    held = contents.source_files(contents.HOME, [], [])
    wanted = {"Snakefile", "Makefile", "studies/kunn/printed.csv", "src/knnlab/workflow/plan.py"}
    assert wanted <= held.keys()
    assert not [name for name in held if name.startswith(("vendor", "data/")) or ".pyc" in name]


@pytest.fixture
def required_issues(tmp_path, monkeypatch):
    """roc-validator, offline, with the JSON-LD context that the package rocrate ships."""
    from rocrate_validator import models, services
    from rocrate_validator.utils.http import HttpRequester

    context, attempts = (files("rocrate") / "data/ro-crate.jsonld").read_bytes(), []

    def no_network(*arguments, **_):
        attempts.append(arguments)
        raise OSError("this test is offline")

    class Installed:
        def get(self, url, **_):
            response = requests.Response()
            response.url, response.raw = url, BytesIO(context)
            response.status_code = 200 if url == json.loads(context)["@id"] else 504
            response.headers["Content-Type"] = "application/ld+json"
            return response

        head = get

    monkeypatch.setattr(socket, "getaddrinfo", no_network)
    monkeypatch.setattr(socket.socket, "connect", no_network)

    def validate(folder):
        settings = models.ValidationSettings(
            rocrate_uri=str(folder),
            profile_identifier=f"ro-crate-{json.loads(context)['version'][:3]}",
            offline=True,
            cache_path=tmp_path / "cache",
        )
        monkeypatch.setattr(HttpRequester(), "session", Installed())
        result = services.validate(settings)
        assert attempts == [] and len(result.executed_checks) > 20
        return [issue.message for issue in result.get_issues()]

    return validate


def test_the_crate_of_a_minimal_citation_passes_the_required_checks(
    unpacked, required_issues, monkeypatch
):
    def describe(cited, names, datasets, whole=crate.describe):
        """The validator is slow on each file, so one stands for all whose names are alike."""
        kinds = {(Path(name).suffix, re.sub(r"[\w/.-]", "", name)): name for name in names}
        return whole(cited, kinds.values(), datasets)

    monkeypatch.setattr(crate, "describe", describe)
    write(unpacked.folder, {"CITATION.cff": MINIMAL_CITATION})
    again = unpacked.folder.with_name("again.zip")
    archives.write(again, material_of(unpacked.folder))
    shutil.unpack_archive(again, again.with_suffix(""))
    assert required_issues(again.with_suffix("")) == []


def test_authors_and_licences_are_entities_of_the_crate():
    text = MINIMAL_CITATION + "license: [MIT, CC-BY-4.0]\ndate-released: 2020-02-03\nabstract: Tea."
    described = crate.describe(citation.read(text.encode()), [], [])
    entities = {entity["@id"]: entity for entity in described["@graph"]}
    authors, licences = (
        [entities[link["@id"]] for link in entities["./"][key]] for key in ("author", "license")
    )
    assert [(a["@type"], a["name"]) for a in authors] == [
        ("Person", "Ada Byron"),
        ("Organization", "The shop"),
    ]
    assert [licence["name"] for licence in licences] == ["MIT", "CC-BY-4.0"]


@pytest.mark.parametrize("text", ["a: [", "just words", "authors: [Ada]"])
def test_a_faulty_citation_is_named(text):
    with pytest.raises(InputError, match=r"CITATION\.cff"):
        citation.read(text.encode())


def test_the_crate_has_the_doi_and_every_dataset():
    cited = citation.read(b"identifiers: [{type: doi, value: 10.5281/zenodo.1}]")
    datasets = [
        {"dataset": name, "fingerprint": mark, "address": "a.csv", "terms": "own"}
        for name, mark in [("shop", "f"), ("copy", "f"), ("shop", "g")]
    ]
    graph = crate.describe(cited, [], datasets)["@graph"]
    assert graph[0]["identifier"] == "https://doi.org/10.5281/zenodo.1"
    assert [e["name"] for e in graph if "conditionsOfAccess" in e] == ["shop", "copy", "shop"]


PRIVATE = """
datasets:
  near: {{path: "{home}/shop.csv"}}
  far: {{url: "http://ada:hunter2hunter2@127.0.0.1:{port}/shop.csv?token=sesame123&dl=1"}}
  # old: {{url: "https://example.org/old.csv?token=expired99"}}
studies:
  mine: {{datasets: [near, far], algorithms: [pop], protocol: {{kind: ratio, repeats: 1}}}}
"""


def test_no_credential_and_no_home_folder_is_published(root, tmp_path):
    home, lab = tmp_path / "ada", Lab(tmp_path / "study")
    write(home, {"shop.csv": (root / "shop.csv").read_text()})
    main(["init", str(lab.folder)])
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=home)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        write(lab.folder, {"config.yaml": PRIVATE.format(home=home, port=server.server_port)})
        lab.run("snakemake --cores 2 archive")
        server.shutdown()
    with zipfile.ZipFile(lab.folder / "results/archive.zip") as archive:
        texts = {name: archive.read(name) for name in archive.namelist()}
    private = re.compile(f"hunter2|sesame|expired99|{tmp_path.name}".encode())
    assert [name for name, text in texts.items() if private.search(text)] == []
    config = yaml.safe_load(texts["archived/config.yaml"])["datasets"]
    assert config["far"]["url"].endswith("/shop.csv?dl=1")
    assert f"First put the data at `{config['near']['path']}`".encode() in texts["README.md"]
    write(lab.folder, {"README.md": "The key is sesame123."})
    assert "is in README.own.md" in lab.run("snakemake --cores 2 archive", succeeds=False)


def test_a_home_folder_is_found_at_the_start_of_a_path_alone(monkeypatch):
    monkeypatch.setenv("HOME", "/data")
    archives._require_discreet({"mine.py": b"open('my/data/prior.txt')"}, [])
    with pytest.raises(InputError, match=r"your home folder is in mine\.py"):
        archives._require_discreet({"mine.py": b"open('/data/prior.txt')"}, [])
