# Publishing a run, and checking one against another.


rule pack:
    """Source, config, environment and results in one deterministic file."""
    input:
        planned(lambda plan, _: plan.publishable()),
    output:
        "{out}/archive.zip",
    log:
        "{out}/logs/pack.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("publish:pack", report_jobs.pack(workflow.basedir)),
    shell:
        STEP


rule verify:
    """Compare the tables that have been made with the reference, or with an archive."""
    input:
        planned(lambda plan, _: plan.existing_tables()),
    log:
        "results/logs/verify.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("publish:verify", report_jobs.verify),
    shell:
        STEP


rule reference:
    """Replace results/reference/ with this run's tables and figures."""
    input:
        plans[MAIN].everything(),
        plans[MAIN].extended(),
    log:
        "results/logs/reference.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("publish:reference", lambda plan, _: {"run": plan.out}),
    shell:
        STEP
