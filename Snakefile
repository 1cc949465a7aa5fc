# KUNN and kernel-weighted KNN, from raw files to tables, figures and a report.


configfile: f"{workflow.basedir}/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/kunn.smk"
include: "workflow/rules/kwknn.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/archive.smk"


rule all:
    """Both papers and the report."""
    default_target: True
    input:
        plans[MAIN].everything(),


rule kunn:
    """Tables 1 to 3 of the KUNN paper."""
    input:
        plans[MAIN].kunn(),


rule kwknn:
    """Figures 1 to 4 of the poster."""
    input:
        plans[MAIN].kwknn(),


rule extended:
    """Today's baselines, ablations and the best of the family."""
    input:
        plans[MAIN].extended(),


rule demo:
    """The same rules, offline, on small and mostly generated data."""
    input:
        plans[DEMO].everything(),


rule archive:
    """One file for publication."""
    input:
        f"{MAIN}/archive.zip",


rule redraw:
    """In an unpacked archive: every table and figure, from its records alone."""
    input:
        redrawn(plans),
