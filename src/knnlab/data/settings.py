"""What the config may say about a dataset."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, model_validator

from knnlab.core.errors import nearest
from knnlab.core.section import Section, Text
from knnlab.data.read.files import MAX_MEGABYTES
from knnlab.data.sources.catalogue import SOURCES

ColumnName = int | str
Columns = Annotated[
    list[ColumnName], BeforeValidator(lambda v: [v] if isinstance(v, ColumnName) else v)
]
GUESTS = ["NA", "N/A", "NaN", "NULL"]
ANY_AMOUNT = 1e-9  # the default `like_from` of sums, which are rounded to this


def is_none(column: ColumnName | None) -> bool:
    """Whether the user said that there is no such column."""
    return isinstance(column, str) and column.lower() == "none"


def _cells(values: object) -> object:
    """Cells as YAML gives them, which has made booleans of yes and no."""
    words = {True: ["true", "yes"], False: ["false", "no"], None: ["", "null"]}
    several = values if isinstance(values, list | tuple | set) else [values]
    return [cell for v in several for cell in (words[v] if isinstance(v, bool | None) else [v])]


def _condition(value: object) -> object:
    if not isinstance(value, dict):
        return _cells(value)
    if value.keys() != {"not"}:
        raise ValueError("a column takes a list of values to keep, or {not: [values to drop]}")
    return {"not": _cells(value["not"])}


WhereValue = int | float | Text  # a number stays one, as YAML may have changed how it was written
Condition = Annotated[list[WhereValue] | dict[str, list[WhereValue]], BeforeValidator(_condition)]


class FileOptions(Section):
    """How to read a file. None means: work it out, or ask."""

    separator: Annotated[str, Field(min_length=1)] | None = None
    """What separates the cells, such as `";"`, `tab` or `space`. It is worked out if not given."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, `","` or `"."`. It is needed only where the file leaves it open."""
    header: bool | None = None
    """Whether the first row names the columns. It is needed only where the file leaves it open."""
    encoding: str | None = None
    """The text's encoding. The default is UTF-8, and nothing is guessed."""
    sheet: Text | None = None
    """The sheet to read, if a workbook has several that are not empty."""
    ignore_lines: list[PositiveInt] = []
    """Lines of `path` or `train` to leave out, counted from 1, such as a row of totals."""
    max_megabytes: PositiveFloat = MAX_MEGABYTES
    """The limit on a file's size, unpacked."""


class VectorOptions(FileOptions):
    vector_column: ColumnName | None = None
    """A column with a list of numbers in each cell. For ratings it is one of the `item_table`."""
    encoder: Annotated[str, Field(min_length=1)] | None = None
    """A model of sentence-transformers, by name or as a folder, that turns the text into vectors.
    It needs the extra `encoders`."""
    encoder_revision: Text | None = None
    """Its commit or tag on the Hugging Face Hub. The default is the latest."""

    @model_validator(mode="after")
    def _has_one_kind_of_vectors(self) -> Self:
        if self.encoder and self.vector_column is not None:
            raise ValueError("give either `vector_column` or `encoder`")
        if self.encoder_revision and not self.encoder:
            raise ValueError("`encoder_revision` needs an `encoder`")
        return self


class RatingOptions(VectorOptions):
    layout: Literal["rows", "lists", "baskets", "matrix"] | None = None
    """What a line holds: one user and item (`rows`, the default), a user and then that user's items
    (`lists`), one basket's items (`baskets`), or a user's row of a `matrix`."""
    user_column: ColumnName | None = None
    """The users' column, by name or by its number from 1. Without a header it is the first."""
    item_column: ColumnName | None = None
    """The items' column. Without a header it is the second."""
    rating_column: ColumnName | None = None
    """The column of ratings or quantities. With `none`, every row is a preference."""
    time_column: ColumnName | None = None
    """The column of times, or `none`."""
    time_format: str | None = None
    """How dates are written, such as `"%d/%m/%Y"`, where the file leaves it open."""
    name_column: ColumnName | None = None
    """The column of names in `names`. The default is one called name, title or description."""
    basket_column: ColumnName | None = None
    """The column of the order that a row belongs to, or `none`. The default is one called order,
    invoice, basket or transaction."""
    ordered: bool = False
    """Whether the rows, or a list's items, are oldest first. With times, it orders equal ones."""
    where: dict[Text, Condition] = {}
    """Which rows to keep, as in `{status: [paid, sent]}` or `{status: {not: [refunded]}}`."""
    guest_ids: Annotated[list[Text], BeforeValidator(_cells)] = GUESTS
    """Users whose rows are skipped, in any letter case. `[]` keeps them."""
    combine: Literal["latest", "max", "sum"] | None = None
    """Whether a pair's latest value counts, its highest, or their sum. The default is the latest if
    there are times, and else the highest."""
    like_from: float | None = None
    """The lowest rating that is a preference. The default is 4, and for sums anything above 0."""
    text_columns: Columns = []
    """The columns of the `item_table` that hold text."""
    tag_columns: Columns = []
    """Its columns that hold categories. Several in a cell are separated by `|` or commas."""
    language: str = "english"
    """The language of that text, for stemming, or `none`."""
    stop_words: Literal["sklearn", "none"] = "none"
    """The words to leave out of it: scikit-learn's English list, or none."""

    @property
    def described(self) -> list[ColumnName]:
        """The columns of the item table that are used."""
        vectors = [] if self.vector_column is None else [self.vector_column]
        return [*self.text_columns, *self.tag_columns, *vectors]

    @property
    def threshold(self) -> float | None:
        """`like_from`, or None where the scale of the ratings decides it."""
        return ANY_AMOUNT if self.like_from is None and self.combine == "sum" else self.like_from


class Reading(RatingOptions):
    """The options, with all that reading the first file settled. Later files are held to it."""

    has_header: bool | None = None  # None until a file has been read
    has_dates: bool | None = None  # whether the times are moments in the calendar, or mere numbers
    day_first: bool | None = None  # in dates such as 02/03/2026
    top_rating: float | None = None  # of a scale that ends at 1, 5 or 10

    @classmethod
    def of(cls, options: RatingOptions) -> Self:
        return cls(**{name: value for name, value in options if name in cls.model_fields})


class ClassOptions(VectorOptions):
    label_column: ColumnName | None = None
    """The column of classes. The default is one named label, class, target or category, and in ARFF
    otherwise the last."""
    label_case: Literal["keep", "ignore"] | None = None
    """What to do if labels differ only in letter case. `keep` also accepts a class named `NA`."""

    def of_file(self, role: str) -> Self:
        """`ignore_lines` counts the lines of the first file alone."""
        return self if role in ("main", "train") else self.model_copy(update={"ignore_lines": []})


class TableOptions(ClassOptions):
    ignore_columns: list[ColumnName] = []
    """Columns that are not features."""
    keep_columns: list[ColumnName] = []
    """Features that would otherwise be left out as ids."""
    categorical_columns: list[ColumnName] = []
    """Columns of numbers that stand for categories."""
    text_columns: Columns = []
    """The columns that the `encoder` reads."""


class TextOptions(ClassOptions):
    text_column: ColumnName | None = None
    """The column of text. The default is one named text, body, content or document."""


class Dataset(VectorOptions):
    kind: str
    """`ratings` (the default), `table` or `text`."""
    source: str | None = None
    """The name of a built-in dataset."""
    path: str | Annotated[list[str], Field(min_length=1)] | None = None
    """Your file, or a list of files of ratings. With a `source`, it is where the published file
    is."""
    url: Annotated[str, Field(pattern="^https?://")] | None = None
    """An address to download it from. With a `source`, it is a mirror."""
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None
    """The checksum that the download must have."""
    terms: Text | None = None
    """The terms of use, which the report and the archive record."""
    train: str | None = None
    """The training file of a given split, in place of `path`."""
    validation: str | None = None
    """Its validation file, if it has one."""
    test: str | None = None
    """Its test file. Beside the `path` of ratings, it holds ratings of randomly selected items."""

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        known = [name for name, source in SOURCES.items() if source.kind == self.kind]
        if self.source is not None and self.source not in known:
            raise ValueError(f"unknown source '{self.source}'. {nearest(self.source, known)}")
        has_origin = self.source or self.path or self.url or self.train or self.validation
        if (self.path and self.url) or not has_origin:
            raise ValueError("give either `path` or `url`")
        if isinstance(self.path, list) and (self.source or self.kind != "ratings"):
            raise ValueError("only ratings of your own can be a list of files")
        source = SOURCES.get(self.source or "")
        if source and (self.path or self.url) and not (source.url or source.needs_licence):
            raise ValueError(f"{self.source} needs no file. For data of your own, add its `kind`")
        if source and self.kind != "ratings" and self.vector_column is not None:
            raise ValueError("`vector_column` is for files of your own")
        return self

    @model_validator(mode="after")
    def _has_a_whole_split(self) -> Self:
        if self.train and (self.source or self.path or self.url or self.sha256):
            raise ValueError("`train` takes the place of `source`, `path`, `url` and `sha256`")
        if self.source and self.test:
            raise ValueError("`test` cannot be added to a built-in `source`")
        is_split = self.train or self.validation or (self.test and self.kind != "ratings")
        if is_split and not (self.train and self.test):
            raise ValueError("a given split needs both `train` and `test`")
        return self

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path or []

    @property
    def given_folds(self) -> int:
        """How many splits come with it as files."""
        return len(SOURCES[self.source].folds) if self.source else int(bool(self.train))


class RatingsData(Dataset, RatingOptions):
    """`test` is the test part of a given split beside `train`, and else ratings of random items."""

    kind: Literal["ratings"] = "ratings"
    names: str | None = None
    """A table of item ids and names, for worked explanations."""
    item_table: str | None = None
    """A table with a row for each item, for models that use item text or tags."""
    dislike_up_to: float | None = None
    """The highest rating that is a dislike. The default is 2."""
    min_per_user: PositiveInt | None = None
    """Users with fewer preferences are removed, again and again until none is left."""
    min_per_item: PositiveInt | None = None
    """The same for items. Together they give a k-core."""
    candidates: Literal["training", "all"] | None = None
    """In a given split, the items that are ranked: those seen in `training`, or `all`. The default
    is `training`, and for `citeulike` it is `all`."""

    @property
    def has_random_test(self) -> bool:
        if self.source:
            return SOURCES[self.source].has_test
        return bool(self.test) and not self.train

    @property
    def has_names(self) -> bool:
        return bool(self.names or (self.source and SOURCES[self.source].has_names))

    @property
    def is_ordered(self) -> bool:
        return self.ordered or bool(self.source and SOURCES[self.source].ordered)

    @property
    def may_have_baskets(self) -> bool:
        if self.source:
            return SOURCES[self.source].has_baskets
        return self.layout in (None, "rows") and not is_none(self.basket_column)

    def lacks(self, need: str) -> str | None:
        """Why it has no order, times, values, items or features, if the settings show that."""
        source = SOURCES[self.source] if self.source else None
        if need == "order" and not self.is_ordered and (reason := self.lacks("times")):
            return reason if source else f"{reason}. If its rows are oldest first, set `ordered`"
        if need in ("items", "features") and source and source.item_columns and not self.item_table:
            return None
        if need == "items" and not self.item_table:
            return "it has no `item_table`"
        if need == "features" and not (self.text_columns or self.tag_columns):
            return self.lacks("items") or "it has no `text_columns` or `tag_columns`"
        if need not in ("times", "values"):
            return None
        if source:
            has = source.has_times if need == "times" else not (source.folds or source.files)
            return None if has else f"the `source` {self.source} has no {need}"
        if self.layout in ("lists", "baskets") or (self.layout, need) == ("matrix", "times"):
            return f"`layout` {self.layout} holds no {need}"
        key = "time_column" if need == "times" else "rating_column"
        return f"`{key}` is none" if is_none(getattr(self, key)) else None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        like, dislike = self.like_from, self.dislike_up_to
        if like is not None and dislike is not None and dislike >= like:
            raise ValueError("`dislike_up_to` must be below `like_from`")
        if (self.text_columns or self.tag_columns) and not self.item_table:
            raise ValueError("`text_columns` and `tag_columns` are columns of an `item_table`")
        if self.vector_column is not None and not self.item_table:
            raise ValueError("`vector_column` is a column of an `item_table`")
        if self.encoder and self.lacks("items"):
            raise ValueError("`encoder` reads the `text_columns` of an `item_table`")
        own = {"ordered", "basket_column", "where", "guest_ids", "combine"}
        if self.source and (given := sorted(self.model_dump(include=own, exclude_defaults=True))):
            raise ValueError(f"`{given[0]}` is for files of your own")
        if self.given_folds and (self.min_per_user or self.min_per_item):
            raise ValueError("a given split is fixed: remove `min_per_user` and `min_per_item`")
        is_pinned = self.source and (self.given_folds or SOURCES[self.source].files)
        if is_pinned and (like is not None or self.sha256):
            raise ValueError("a published split is fixed: remove `like_from` and `sha256`")
        return self


class TableData(Dataset, TableOptions):
    kind: Literal["table"] = "table"

    @model_validator(mode="after")
    def _has_text_for_its_encoder(self) -> Self:
        if bool(self.encoder) != bool(self.text_columns):
            raise ValueError("in a table, `encoder` and `text_columns` need each other")
        if self.encoder and self.source:
            raise ValueError(f"{self.source} has no text for an `encoder`")
        return self


class TextData(Dataset, TextOptions):
    kind: Literal["text"] = "text"
    classes: list[Annotated[str, BeforeValidator(str)]] = Field(default=[])
    """The classes to keep. The default is all."""
    per_class: PositiveInt | None = None
    """Keep the first so many of each class: by file name, or in a table by text. In a given split,
    it cuts only the training file."""
    language: str = "english"
    """The language, for stemming and stop words, or `none`."""
    stop_words: Literal["nltk", "sklearn", "none"] = "nltk"
    """The words to leave out. NLTK's list is downloaded, and scikit-learn's is English."""
    term_weights: Literal["poster", "log"] = "poster"
    """A term's weight: its share of the document times idf (`poster`), or (1 + log tf) · idf
    (`log`)."""


KINDS: dict[str, type[Dataset]] = {"ratings": RatingsData, "table": TableData, "text": TextData}
# The keys that say how labelled rows are read, rather than where they are.
CLASS_READING = frozenset(
    {*TableData.model_fields, *TextData.model_fields} - {*Dataset.model_fields}
    | {"kind", *VectorOptions.model_fields}
)


def kind_of(entry: dict[str, object]) -> str:
    source = SOURCES.get(str(entry.get("source")))
    return str(entry.get("kind") or (source.kind if source else "ratings"))


def parse(settings: dict[str, object]) -> Dataset:
    """The Section that was dumped. Keys that a subclass added are not about the data."""
    section = KINDS[kind_of(settings)]
    return section.model_validate({k: v for k, v in settings.items() if k in section.model_fields})
