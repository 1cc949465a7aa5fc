# Publishing a run, and checking one against another.


from knnlab.publish.old_archives import own_snakefile
from knnlab.workflow.publishing import Pack, Reference, Verify

FOLDER = internals.main_folder(workflow)
packing = cache(lambda out: Pack(plans[out], FOLDER))
packed = Job(lambda wildcards: packing(wildcards.out))
compared = Job(lambda _: Verify(plans[MAIN]))
kept = Job(lambda _: Reference(plans[MAIN]))
PACKED = "run", "folder", "config", "own", "data", "commit", "anonymous"


rule archive:
    """One file for publication."""
    input:
        f"{MAIN}/archive.zip",


rule pack:
    """Source, config, environment and results in one deterministic file."""
    input:
        results=packed("results"),
    output:
        archive="{out}/archive.zip",
    log:
        "{out}/logs/pack.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=packed.step("publish:pack", *PACKED),
    shell:
        STEP


rule verify:
    """Compare the tables that have been made with the reference, or with an archive."""
    input:
        after=compared("tables"),
    log:
        f"{MAIN}/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=compared.step("publish:verify", "run", "against"),
    shell:
        STEP


rule reference:
    """Put this run's tables and figures in results/reference/."""
    input:
        results=kept("results"),
    log:
        f"{MAIN}/logs/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=kept.step("publish:reference", "run"),
    shell:
        STEP


if REDRAWN in plans:

    rule redraw:
        """In an unpacked archive: every table and figure, from its records alone."""
        input:
            plans[REDRAWN].everything(),

else:

    rule redraw:
        """In an unpacked archive of format 1, its own source does the drawing."""
        input:
            snakefile=refusing(lambda _: own_snakefile(FOLDER)),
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
