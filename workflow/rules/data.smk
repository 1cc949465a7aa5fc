# From a publisher's or a user's files to prepared data.


rule download:
    """Find a local copy or download the file, and verify it."""
    output:
        "{out}/work/raw/{dataset}/{role}/{file}",
    log:
        "{out}/logs/download/{dataset}/{role}/{file}.log",
    localrule: True  # compute nodes often have no network
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("download", data_jobs.download),
    shell:
        STEP


rule read_ratings:
    """Number the users and items."""
    input:
        planned(data_jobs.downloads),
    output:
        ratings="{out}/work/data/{dataset}/ratings.npz",
        names="{out}/work/data/{dataset}/names.json",
        record="{out}/records/datasets/{dataset}.json",
    log:
        "{out}/logs/read_ratings/{dataset}.log",
    wildcard_constraints:
        dataset=data_jobs.datasets_of_kind(plans, "ratings"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
    params:
        job=step("read_ratings", data_jobs.read),
    shell:
        STEP


rule binarise:
    """Turn ratings into preferences and dislikes."""
    input:
        rules.read_ratings.output.ratings,
    output:
        "{out}/work/data/{dataset}/preferences.npz",
    log:
        "{out}/logs/binarise/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("binarise", data_jobs.binarise),
    shell:
        STEP


rule read_table:
    """Read a classification table."""
    input:
        planned(data_jobs.downloads),
    output:
        table="{out}/work/data/{dataset}/table.npz",
        record="{out}/records/datasets/{dataset}.json",
    log:
        "{out}/logs/read_table/{dataset}.log",
    wildcard_constraints:
        dataset=data_jobs.datasets_of_kind(plans, "table"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("read_classes:table", data_jobs.read),
    shell:
        STEP


rule choose_articles:
    """Read a corpus, and keep the chosen classes and documents."""
    input:
        planned(data_jobs.downloads),
    output:
        articles="{out}/work/data/{dataset}/articles.json",
        record="{out}/records/datasets/{dataset}.json",
    log:
        "{out}/logs/choose_articles/{dataset}.log",
    wildcard_constraints:
        dataset=data_jobs.datasets_of_kind(plans, "text"),
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("read_classes:corpus", data_jobs.read),
    shell:
        STEP


rule clean_text:
    """Lower-case, and keep letters only."""
    input:
        rules.choose_articles.output.articles,
    output:
        "{out}/work/data/{dataset}/words.json",
    log:
        "{out}/logs/clean_text/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("text:clean"),
    shell:
        STEP


rule remove_stop_words:
    """Drop the words on the stop list."""
    input:
        rules.clean_text.output,
        planned(data_jobs.stop_list),
    output:
        "{out}/work/data/{dataset}/content_words.json",
    log:
        "{out}/logs/remove_stop_words/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("text:remove_stop_words", data_jobs.remove_stop_words),
    shell:
        STEP


rule stem:
    """Reduce words to their Snowball stems."""
    input:
        rules.remove_stop_words.output,
    output:
        "{out}/work/data/{dataset}/stems.json",
    log:
        "{out}/logs/stem/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("text:stem", data_jobs.stem),
    shell:
        STEP


rule count_terms:
    """Count each document's terms. Weighting waits for the training rows."""
    input:
        rules.stem.output,
    output:
        "{out}/work/data/{dataset}/counts.npz",
    log:
        "{out}/logs/count_terms/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("text:count_terms"),
    shell:
        STEP
