from knnlab.config.compat.archives import archived_snakefile
from knnlab.publish.manifest import MANIFEST


rule redraw:
    """In an unpacked archive of format 1, its own source draws from its records."""
    input:
        snakefile=refusing(lambda _: archived_snakefile(FOLDER, MANIFEST)),
    log:
        f"{REDRAWN}/logs/redraw.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 8
    resources:
        mem_mb=1500,
    shell:
        # This run already holds the locks, which Snakemake and a hook would take again.
        "python -m snakemake redraw -s {input:q} --nolock --no-hooks --cores {threads}"
        " 2>&1 | tee {log:q}"
