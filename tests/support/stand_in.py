"""Modules that stand in for the extra `encoders`, so that no test needs PyTorch or a network."""

import sys

COMMIT = "0123456789abcdef0123456789abcdef01234567"
MODULES = {
    "sentence_transformers": f"""\
import os


class SentenceTransformer:
    def __init__(self, name, revision=None):
        assert revision == (None if os.path.isdir(name) else "{COMMIT}")

    def encode(self, texts):
        return [[text.count(letter) - 0.5 for letter in "aeiou"] for text in texts]
""",
    "huggingface_hub": f"""\
def hf_hub_download(name, file, revision=None):
    if name != "made/up" or revision not in (None, "{COMMIT}"):
        raise OSError("404 Client Error.\\nRepository Not Found")
    return f"cache/snapshots/{COMMIT}/{{file}}"
""",
}


def vector(text):
    return [text.count(letter) - 0.5 for letter in "aeiou"]


def write(folder):
    folder.mkdir()
    for name, source in MODULES.items():
        (folder / f"{name}.py").write_text(source)


def install(folder, monkeypatch):
    write(folder)
    monkeypatch.syspath_prepend(folder)
    for name in MODULES:
        monkeypatch.setitem(sys.modules, name, None)  # so that the test's end removes ours
        del sys.modules[name]
