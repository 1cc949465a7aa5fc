# Studies, from raw files to tables, figures and a report. config.yaml says what is on offer.


include: "workflow/rules/common.smk"


rule all:
    """The default studies, and one page on all their verdicts."""
    input:
        refusing(lambda _: plans[MAIN].everything()),


rule demo:
    """Both papers, offline, on small and mostly generated data."""
    input:
        refusing(lambda _: plans[DEMO].everything()),


for study in plans[MAIN].targets:

    rule:
        """One study."""
        name:
            study
        input:
            refusing(lambda _, study=study: plans[MAIN].made_by([study])),


include: "workflow/rules/data.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/archive.smk"


inspector = seals.Inspector(digests, internals.shares_libraries(workflow))
internals.force_unless(workflow, inspector.is_intact)
internals.yield_default_target(workflow)
