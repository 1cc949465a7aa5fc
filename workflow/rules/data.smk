# From a publisher's or a user's files to prepared data.

data = planned("data")


rule download:
    """Find local copies of a dataset's files or download them, and verify them."""
    output:
        files=directory("{out}/work/data/{data}/downloads"),
    log:
        "{out}/logs/download/{data}.log",
    localrule: True  # compute nodes often have no network
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=data.step("download", "dataset", "settings"),
    shell:
        STEP


rule prepare:
    """Read a dataset and filter it. Ratings are binarised, and text becomes term counts."""
    input:
        downloads=data("downloads"),
    output:
        prepared="{out}/work/data/{data}/prepared.pickle",
        names="{out}/work/data/{data}/names.json",
        record="{out}/work/data/{data}/record.json",
    log:
        "{out}/logs/prepare/{data}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=data.sized(1000, 10),
    params:
        job=data.step("prepare", "dataset", "settings", "fingerprints", "has_core"),
    shell:
        STEP


rule encode:
    """Turn a dataset's texts into vectors, once for all its splits and algorithms."""
    input:
        prepared=data("unencoded"),
        record=data("unencoded_record"),
    output:
        encoded="{out}/work/data/{data}/encoded.pickle",
        encoded_record="{out}/work/data/{data}/encoded.json",
    log:
        "{out}/logs/encode/{data}.log",
    conda:
        ENVIRONMENT
    threads: 4
    resources:
        mem_mb=data.sized(3000, 30),
    params:
        job=data.step("encode", "encoder", "encoder_revision"),
    shell:
        STEP
