"""MovieLens' films: their titles and genres."""

from pathlib import Path

from knnlab.data.read import files

# The flags that end a line of u.item, after one for a film without a genre.
GENRES = (
    *("Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama"),
    *("Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller"),
    *("War", "Western"),
)

Films = dict[str, list[str]]  # the columns id, title and genres


def of_1m(path: Path) -> Films:
    return _columns([line.split("::") for line in _lines(path, "movies.dat")])


def of_100k(path: Path) -> Films:
    films = []
    for line in _lines(path, "u.item"):
        film, title, _date, _video_date, _address, _unknown, *flags = line.split("|")
        genres = [genre for genre, flag in zip(GENRES, flags, strict=True) if int(flag)]
        films.append([film, title, "|".join(genres)])
    return _columns(films)


def _lines(path: Path, member: str) -> list[str]:
    lines = files.read_member(str(path), member)[1].splitlines()
    return [line.decode("latin-1") for line in lines if line]


def _columns(films: list[list[str]]) -> Films:
    ids, titles, genres = map(list, zip(*films, strict=True))
    return {"id": ids, "title": titles, "genres": genres}


READERS = {"movielens": of_1m, "movielens_100k": of_100k}
