"""The datasets that knnlab knows by name: where they come from, and how to tell they are right."""

from dataclasses import dataclass, field

UCI = "https://archive.ics.uci.edu/ml/machine-learning-databases"
GITHUB = "https://raw.githubusercontent.com"
NLTK = f"{GITHUB}/nltk/nltk_data/5db857e6f7df11eabb5e5665836db9ec8df07e28"
ANELLI_2022 = (
    f"{GITHUB}/sisinflab/Top-N-Recommendation-Algorithms-A-Quest-for-the-State-of-the-Art/"
    "2e6645ed27fbfd7b84f02c50ab9dccc435b60b1a/data"
)
S3_REC = f"{GITHUB}/RUCAIBox/CIKM2020-S3Rec/2a81540ae18615d88ef88227b0c066e5b74781e5/data"
RD_REC = f"{GITHUB}/WangXFng/RDRec/4055c3028d3afbd57a0fffd54076825836b7cad7/data"
LLM_REC = f"{GITHUB}/dh-r/LLM-Sequential-Recommendation/6464b39064f369b251580c63edbf635de0934101"
TEXT_GCN = f"{GITHUB}/yao8839836/text_gcn/962223652e9bb164ac2d83cd09fc7b8845ce860b/data"
UCI_TERMS = "CC BY 4.0, UCI Machine Learning Repository."
SKLEARN_TERMS = "CC BY 4.0, UCI; the copy that scikit-learn ships."
MOVIELENS_TERMS = "Research use, no redistribution. Cite Harper and Konstan (2015)."
SPLIT_TERMS = "No terms are stated; do not redistribute. Cite"
FIVE_FOLDS = tuple({"train": f"{n}/train.tsv", "test": f"{n}/test.tsv"} for n in range(5))


@dataclass(frozen=True)
class Source:
    """A file is accepted by its SHA-256 or, as archives get repacked, by its parsed content."""

    kind: str
    terms: str
    url: str = ""
    sha256: str = ""
    fingerprint: str = ""
    has_test: bool = False
    has_names: bool = False
    has_times: bool = False
    generated: bool = False
    needs_licence: bool = False
    folds: tuple[dict[str, str], ...] = ()  # files under `url`, pinned by their reader
    all_candidates: bool = False
    files: dict[str, str] = field(default_factory=dict)  # by role, pinned in sequences.py
    ordered: bool = False
    has_baskets: bool = False
    item_columns: tuple[str, ...] = ()  # of its own item table: the tags, then any text
    is_posters: bool = False  # whether its words are the poster's runs of letters


def _amazon(name: str, **titles: str) -> Source:
    return Source(
        "ratings",
        f"{SPLIT_TERMS} He and McAuley (2016) and Zhou et al. (2020).",
        S3_REC,
        files={"lists": f"{name}.txt", "attributes": f"{name}_item2attributes.json", **titles},
        ordered=True,
        item_columns=("attributes", "title") if titles else ("attributes",),
    )


SOURCES = {
    "movielens": Source(
        "ratings",
        MOVIELENS_TERMS,
        "https://files.grouplens.org/datasets/movielens/ml-1m.zip",
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
        "3ecc54cc230a60ae65b5e8a70264c51deb47ca5d52fd682d411046425a417340",
        has_names=True,
        has_times=True,
        item_columns=("genres", "title"),
    ),
    "movielens_100k": Source(
        "ratings",
        MOVIELENS_TERMS,
        "https://files.grouplens.org/datasets/movielens/ml-100k.zip",
        fingerprint="72b51c646d0a93f1661ce0d7bc1788b43c103fc20b42293ebeb5eaad39a4af16",
        has_names=True,
        has_times=True,
        item_columns=("genres", "title"),
    ),
    "coat": Source(
        "ratings",
        "CC BY-NC 4.0. Cite Schnabel et al. (2016).",
        "https://www.cs.cornell.edu/~schnabts/mnar/coat.zip",
        "6073d0b515ed1f6e830e4fead66dc76ad7991a7553eaa58e228b234a9d19daed",
        "38b9fd83df94fa9de9b60d54c9e6e652ea7ea809e0b0a4ba99b7c3ad57e0c9aa",
        has_test=True,
    ),
    "yahoo": Source(
        "ratings",
        "Yahoo! Webscope R3: only under a Data Sharing Agreement.",
        has_test=True,
        needs_licence=True,
    ),
    "movielens_folds": Source(
        "ratings",
        f"{MOVIELENS_TERMS} Split by Anelli et al. (2022).",
        f"{ANELLI_2022}/movielens_1m/splitting",
        folds=FIVE_FOLDS,
    ),
    "epinions": Source(
        "ratings",
        f"{SPLIT_TERMS} Anelli et al. (2022).",
        f"{ANELLI_2022}/epinions/splitting",
        folds=FIVE_FOLDS,
    ),
    "gowalla": Source(
        "ratings",
        f"{SPLIT_TERMS} He et al. (2020) and Anelli et al. (2023).",
        f"{GITHUB}/gusye1234/LightGCN-PyTorch/947ca2b3b1d2d3545b114145710cb06c4e57b3d2"
        "/data/gowalla",
        folds=({"train": "train.txt", "test": "test.txt"},),
    ),
    "allrecipes": Source(
        "ratings",
        f"{SPLIT_TERMS} Anelli et al. (2023).",
        f"{GITHUB}/sisinflab/Graph-RSs-Reproducibility/57423d1503d5312815d515ce94b1caa5b4bad1a9"
        "/data/allrecipes",
        folds=({"train": "train.tsv", "validation": "validation.tsv", "test": "test.tsv"},),
    ),
    "citeulike": Source(
        "ratings",
        f"{SPLIT_TERMS} Ferrari Dacrema et al. (2021).",
        f"{GITHUB}/MaurizioFD/RecSys2019_DeepLearning_Evaluation/"
        "f5618c65573c5b220713775bdd56971663de9828"
        "/Conferences/KDD/CollaborativeVAE_github/data/citeulike-a",
        folds=({"train": "cf-train-10-users.dat", "test": "cf-test-10-users.dat"},),
        all_candidates=True,
    ),
    "amazon_beauty": _amazon(
        "Beauty",
        asins=f"{RD_REC}/beauty/datamaps.json",
        products=f"{LLM_REC}/beauty/item_id_to_int.json",
        titles=f"{LLM_REC}/beauty/products_lookup.csv",
    ),
    "amazon_sports": _amazon("Sports_and_Outdoors"),
    "amazon_toys": _amazon("Toys_and_Games"),
    "tafeng": Source(
        "ratings",
        f"{SPLIT_TERMS} Li et al. (2023).",
        f"{GITHUB}/liming-7/A-Next-Basket-Recommendation-Reality-Check/"
        "ca1a58e84189998f971c0b781541d9101ec094f1/jsondata",
        files={"earlier": "tafeng_history.json", "latest": "tafeng_future.json"},
        ordered=True,
        has_baskets=True,
    ),
    "ionosphere": Source(
        "table",
        UCI_TERMS,
        f"{UCI}/ionosphere/ionosphere.data",
        "46d52186b84e20be52918adb93e8fb9926b34795ff7504c24350ae0616a04bbd",
        "ec3c9a3d40037f0cd2b5fbd1f08e8ad60863fcc0c873928d730fa8adc42624e4",
    ),
    "seeds": Source(
        "table",
        UCI_TERMS,
        f"{UCI}/00236/seeds_dataset.txt",
        "1f3f83c0d8485ae9148061389d19628607e3f5660e3d6f40ec9102fb398bb12f",
        "476b04660c5d1ed98cfbfed665bb41c093e7e0fda955617fe5229f595e3a564b",
    ),
    "wine": Source(
        "table",
        UCI_TERMS,
        f"{UCI}/wine/wine.data",
        "6be6b1203f3d51df0b553a70e57b8a723cd405683958204f96d23d7cd6aea659",
        "3a66ea34f933cfaa6ae115e7f3374fed954cdd1ad9d90fb291a45112889a8f1e",
    ),
    "glass": Source(
        "table",
        UCI_TERMS,
        f"{UCI}/glass/glass.data",
        "dd67373f4baf2807345df02cbfef2093d342e61ad0d82a4fb79af43ef8ce449d",
        "d65d63b4041728826737ba945010ea1a71b7b17a22409bcb5dfb8fb42b7feafd",
    ),
    "ecoli": Source(
        "table",
        UCI_TERMS,
        f"{UCI}/ecoli/ecoli.data",
        "008bd8fbb1d8b34040c3c8c4e987cac2a7ebf116e008b140cc6441be5261ba1d",
        "fb9d4ecc085a166d9a77624c2614361a1705f47922196b6e1d6e4fd0b53bed5a",
    ),
    "breast_cancer_wisconsin": Source(
        "table",
        UCI_TERMS,
        f"{UCI}/breast-cancer-wisconsin/breast-cancer-wisconsin.data",
        "402c585309c399237740f635ef9919dc512cca12cbeb20de5e563a4593f22b64",
        "871aac5bb22051862929b38bf936b99734fbfc4e92b4de41ef8ec26b8f5c78dc",
    ),
    "sonar": Source(
        "table",
        UCI_TERMS,
        f"{UCI}/undocumented/connectionist-bench/sonar/sonar.all-data",
        "e90434cdbf00fcf93ffa911fe447ae25606979658e60f1d32e155c3b5240234d",
        "8d9ef8e4f0fba184ae34ec3ddbbc8c6d889d374c0da7523c099c92861d0ebe4e",
    ),
    "bbc": Source(
        "text",
        "Non-commercial research, copyright BBC. Cite Greene and Cunningham (2006).",
        "http://mlg.ucd.ie/files/datasets/bbc-fulltext.zip",
        fingerprint="80b20099801e4801578e5f0afc90b877f80126a4928e077ec586baef4c2d2175",
        is_posters=True,
    ),
    "r8": Source(
        "text",
        f"{SPLIT_TERMS} Yao, Mao and Luo (2019), and Lewis for Reuters-21578.",
        f"{TEXT_GCN}/R8",
        folds=({"train": "train.txt", "test": "test.txt"},),
    ),
    "mr": Source(
        "text",
        f"{SPLIT_TERMS} Yao, Mao and Luo (2019), and Pang and Lee (2005).",
        f"{TEXT_GCN}/mr",
        folds=(
            {
                "train": "text_train.txt",
                "train_labels": "label_train.txt",
                "test": "text_test.txt",
                "test_labels": "label_test.txt",
            },
        ),
    ),
    "banking77": Source(
        "text",
        "CC BY 4.0. Cite Casanueva et al. (2020).",
        f"{GITHUB}/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b"
        "/banking_data",
        folds=({"train": "train.csv", "test": "test.csv"},),
    ),
    "stopwords": Source(
        "words",
        "NLTK data.",
        f"{NLTK}/packages/corpora/stopwords.zip",  # a pinned commit: the English list has grown
        "15c94179887425ca1bedc265608cab9f27d650211f709bb929e320990a4b01d1",
        "219fe77642d4c7f4ea7bdfdb739ed527afeb2f9c6df22bceab2c6169ea15445f",
    ),
    "sklearn_wine": Source("table", SKLEARN_TERMS),
    "sklearn_iris": Source("table", SKLEARN_TERMS),
    "sklearn_breast_cancer": Source("table", SKLEARN_TERMS),
    "sklearn_digits": Source("table", SKLEARN_TERMS),
    "generated_ratings": Source(
        "ratings", "Generated by knnlab.", has_test=True, has_names=True, generated=True
    ),
    "generated_news": Source("text", "Generated by knnlab.", generated=True),
}
