"""Text that a person would take for the same, and a program would not."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from knnlab.core.errors import InputError

UNSEEN = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")


def folded(text: str) -> str:
    """Without letter case, invisible marks, kinds of space, or a last full stop or ".0"."""
    if not text.isascii():
        text = UNSEEN.sub("", unicodedata.normalize("NFKC", text))
    return text.strip().casefold().removesuffix(".0").removesuffix(".")


def lookalikes(values: Iterable[str], what: str) -> Iterator[str]:
    """A warning, if some distinct values fold to one."""
    forms = {value: folded(value) for value in values}
    counts = Counter(forms.values())
    if alike := sorted((form, value) for value, form in forms.items() if counts[form] > 1):
        yield (
            f"{len(alike):,} {what} count as different, but look alike (such as "
            f"{alike[0][1]!a}, {alike[1][1]!a}). If they are the same, write each in one way."
        )


def require_zeros_kept(ids: Iterable[str], known: Iterable[str], whose: str) -> None:
    """A spreadsheet makes 22 of 0022, which would then pass for another id."""
    known = set(known)
    if not (strangers := [one for one in ids if one.isdecimal() and one not in known]):
        return
    bare = {one.lstrip("0"): one for one in known if one.isdecimal()}
    for one in strangers:
        if one.lstrip("0") in bare:
            raise InputError(
                f"{whose} has the id '{one}', which matches the data's '{bare[one.lstrip('0')]}' "
                "only without leading zeros. Store the ids as text, with their zeros."
            )
