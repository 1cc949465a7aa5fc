# Every protocol, for recommenders and classifiers alike: split, search, test, measure.

batch = planned("batch")
environment = planned("environment")
fit = planned("fit")
records = planned("records")
exhibit = planned("exhibit")

FIT = "setup", "algorithm", "entrant", "select_by", "numbers", "seed", "max_gigabytes"
FIT += ("data_files",)
RESOURCES = {
    name: internals.or_default(workflow, name, lambda w, n=name: fit.find(w).resources.get(n))
    for name in sorted({"mem_mb"} | plans[MAIN].resource_names - {"threads"})
}


rule split:
    """Outer splits and their inner splits, shared by all algorithms."""
    input:
        prepared=batch("prepared"),
        plain=batch("plain"),
    output:
        train="{out}/work/splits/{batch}/train.pickle",
        test="{out}/work/splits/{batch}/test.pickle",
        counts="{out}/work/splits/{batch}/counts.json",
    log:
        "{out}/logs/split/{batch}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=batch.sized(1000, 3),
    params:
        job=batch.step("split", "setup", "protocol", "numbers", "seed"),
    shell:
        STEP


rule environment:
    """The virtual environment for one set of requirements, and what they resolved to."""
    output:
        record="{out}/work/environments/{environment}.json",
    log:
        "{out}/logs/environment/{environment}.log",
    localrule: True  # compute nodes often have no network
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=environment.step("environment", "requirements", "pins"),
    shell:
        STEP


rule search:
    """Score parameters on the inner splits. It is not given the test file."""
    input:
        train=fit("train"),
        environment=fit("environment"),
    output:
        trials="{out}/work/fits/{fit}/trials.json",
    log:
        "{out}/logs/search/{fit}.log",
    group:
        lambda wildcards: fit.find(wildcards).group
    conda:
        ENVIRONMENT
    threads: lambda wildcards: fit.find(wildcards).resources["threads"]
    resources:
        **RESOURCES,
    params:
        job=fit.step("search", *FIT, "search", "demands"),
    shell:
        STEP


rule test:
    """Refit at the chosen parameters, and keep ranks, lists or predictions."""
    input:
        test=fit("test"),
        trials=fit("trials"),
        checked=fit("checked"),
        environment=fit("environment"),
    output:
        outcome="{out}/work/fits/{fit}/outcome.pickle",
    log:
        "{out}/logs/test/{fit}.log",
    group:
        lambda wildcards: fit.find(wildcards).group
    conda:
        ENVIRONMENT
    threads: lambda wildcards: fit.find(wildcards).resources["threads"]
    resources:
        **RESOURCES,
    params:
        job=fit.step("test", *FIT, "run", "depth", "changes"),
    shell:
        STEP


rule measure:
    """A study's measures on one set-up. Nothing is fitted."""
    input:
        test=records("test"),
        counts=records("counts"),
        about=records("about"),
        outcomes=records("outcomes"),
        trials=records("trials"),
    output:
        records=directory("{out}/records/{records,[^/]+/[^/.]+}"),
    log:
        "{out}/logs/measure/{records}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=records.sized(1000, 3),
    params:
        job=records.step("measure", "setup"),
    shell:
        STEP


rule exhibit:
    """What an exhibit computes from the data of one set-up."""
    input:
        names=exhibit("names"),
        train=exhibit("train"),
        test=exhibit("test"),
        outcomes=exhibit("outcomes"),
        environments=exhibit("environments"),
    output:
        folder=directory("{out}/records/{exhibit,[^/]+/[^/.]+[.](?!json)[^/.]+}"),
    log:
        "{out}/logs/exhibit/{exhibit}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=exhibit.sized(1500, 8),
    params:
        job=exhibit.step("exhibit", "exhibit", "settings", "setup", "seed"),
    shell:
        STEP
