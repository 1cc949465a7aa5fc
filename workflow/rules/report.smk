# From records to tables, figures, verdicts and pages. A study decides which files it has.


rule describe:
    """The study with every default filled in, to keep with its records."""
    output:
        description="{out}/records/{study,[^/]+}/study.json",
    log:
        "{out}/logs/describe/{study}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=200,
    params:
        job=step("describe", lambda w: {"study": plans[w.out].studies[w.study].model_dump()}),
    shell:
        STEP


for root, plan in plans.items():
    prefix = "report" if root == MAIN else f"report_{Path(root).name}"
    for study in plan.studies:
        drawn = Job(lambda _, make=cache(plan.report_job), study=study: make(study))

        rule:
            """A study's tables, figures, verdicts and page."""
            name:
                f"{prefix}_{study}"
            input:
                records=drawn("records"),
                exhibits=drawn("exhibits"),
                printed=drawn("printed"),
                after=drawn("description"),
            output:
                section=plan.section(study),
                files=list(shown(plan.report(study))),
            log:
                f"{root}/logs/report/{study}.log",
            priority: -1  # the long reports run side by side, and not one alone at the end
            conda:
                ENVIRONMENT
            threads: 1
            resources:
                mem_mb=1500,
            params:
                job=drawn.step("report", "study", "provenance"),
            shell:
                STEP

    rule:
        """The verdicts of all the default studies, on one page."""
        name:
            prefix.replace("report", "overview")
        input:
            sections=[plan.section(study) for study in plan.default],
        output:
            files=list(shown(plan.overview())),
        log:
            f"{root}/logs/overview.log",
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=500,
        params:
            job=step("overview", lambda _, plan=plan: {"provenance": plan.provenance(plan.default)}),
        shell:
            STEP
