"""Hooks for MkDocs. The README is the home page, and the site holds what the pages link to."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from knnlab.core.built_in import RECOMMENDER_CLASSES

ROOT = Path(__file__).parents[1]
OUTSIDE = re.compile(r"\]\(\.\./\.\./([^)#]+)")
FROM_README = re.compile(r"\]\((?!http|docs/|#)([^)#]+)")


def on_files(files: Files, config: Any) -> Files:
    readme = (ROOT / "README.md").read_text()
    pages = "".join(page.read_text() for page in ROOT.glob("docs/*/*.md"))
    for name in sorted({*OUTSIDE.findall(pages), *FROM_README.findall(readme)}):
        files.append(File.generated(config, f"repository/{name}", abs_src_path=str(ROOT / name)))
    home = FROM_README.sub(r"](repository/\1", readme).replace("](docs/", "](")
    files.append(File.generated(config, "index.md", content=home))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri.startswith("repository/"):
        # A table of results repeats a parameter's name, so it would outrank the explanation.
        page.meta["search"] = {"exclude": True}
        return markdown.replace("](docs/", "](../")
    return OUTSIDE.sub(r"](../repository/\1", with_recommenders(markdown))


def with_recommenders(markdown: str) -> str:
    classes = [f"::: {module}.{name}" for name, module in RECOMMENDER_CLASSES.items()]
    return markdown.replace("<!-- every recommender -->", "\n\n".join(classes))
