# Verdicts on the papers' claims, and the page that shows everything.


rule claims:
    """A computed verdict per claim."""
    input:
        planned(lambda plan, _: plan.evidence()),
    output:
        tables("claims"),
    log:
        "{root}/logs/claims.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("claims", report_jobs.claims),
    shell:
        STEP


rule page:
    """One self-contained page, with run times and provenance."""
    input:
        planned(lambda plan, _: plan.page_parts()),
    output:
        report("{root}/report.html", caption="../captions/page.rst", category="Report"),
        "{root}/provenance.json",
    log:
        "{root}/logs/page.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("page", report_jobs.page),
    shell:
        STEP
