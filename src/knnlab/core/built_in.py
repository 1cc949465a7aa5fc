"""The models that come with knnlab. Its exports, its help and what it can save follow from this."""

# By short name, each one's file in recommend/models/ and its class.
RECOMMENDERS = {
    "kunn": ("kunn", "KUNN"),
    "learned": ("learned", "LearnedKNN"),
    "adaptive": ("adaptive.unordered", "AdaptiveKNN"),
    "user_based": ("user_knn", "UserKNN"),
    "item_based": ("item_knn", "ItemKNN"),
    "ub_ib": ("ensemble", "UserItemEnsemble"),
    "unified": ("unified", "UnifiedKNN"),
    "rp3beta": ("rp3beta", "RP3beta"),
    "ease": ("ease", "EASE"),
    "wrmf": ("wrmf", "WRMF"),
    "bprmf": ("bprmf", "BPRMF"),
    "pop": ("popularity", "Popularity"),
    "sequence": ("sequence_knn", "SequenceKNN"),
    "adaptive_sequence": ("adaptive.ordered", "AdaptiveSequenceKNN"),
    "markov": ("markov", "Markov"),
    "rules": ("sequential_rules", "SequentialRules"),
    "pctm": ("pctm", "PCTM"),
    "content": ("content_knn", "ContentKNN"),
    "buy_again": ("buy_again", "BuyAgain"),
    "own_top": ("own_top", "OwnTop"),
    "random": ("chance", "Random"),
}
# The other libraries' models that config.yaml offers.
OF_LIBRARIES = {"ials", "slim", "multvae", "lightgcn", "sasrec", "bert4rec"}
# By short name, each one's class.
CLASSIFIERS = {"learned_knn": "LearnedKNNClassifier", "kernel_knn": "KernelKNNClassifier"}
USUAL_CLASSIFIER = "learned_knn"
# By class or function, its module.
RECOMMENDER_CLASSES = {
    name: f"knnlab.recommend.models.{file}" for file, name in RECOMMENDERS.values()
}
CLASSES = RECOMMENDER_CLASSES | {
    "KernelKNNClassifier": "knnlab.classify.classifier",
    "LearnedKNNClassifier": "knnlab.classify.learned",
}
EXPORTED = CLASSES | {
    "fit": "knnlab.serve.fitting",
    "fit_classifier": "knnlab.serve.classifier.fitting",
    "load": "knnlab.serve.fitted",
    "recommend_for": "knnlab.serve.fitting",
}
