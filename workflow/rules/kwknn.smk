# The poster's protocol. A job is a batch of holdouts.


rule kernel_holdouts:
    """Every reading, kernel and k."""
    input:
        planned(kwknn_jobs.rows),
    output:
        "{out}/records/kwknn/{dataset}/holdouts{first}-{last}.csv",
    log:
        "{out}/logs/kernel_holdouts/{dataset}/{first}-{last}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("kernel_holdouts", kwknn_jobs.kernel_holdouts),
    shell:
        STEP


rule classifier_holdouts:
    """One scikit-learn classifier."""
    input:
        planned(kwknn_jobs.rows),
    output:
        "{out}/records/kwknn/{dataset}/{method}/holdouts{first}-{last}.csv",
    log:
        "{out}/logs/classifier_holdouts/{dataset}/{method}/{first}-{last}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("classifier_holdouts", kwknn_jobs.classifier_holdouts),
    shell:
        STEP


rule kwknn_tables:
    """Accuracies, the readings side by side, paired differences and the choice of k."""
    input:
        planned(lambda plan, _: plan.kwknn_records()),
    output:
        tables("kwknn"),
        "{root}/kwknn/accuracy.csv",
        "{root}/kwknn/accuracy_by_k.csv",
    log:
        "{root}/logs/kwknn_tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("kwknn_tables", kwknn_jobs.kwknn_tables),
    shell:
        STEP


rule box_figure:
    """Accuracy per method under the poster reading: Figures 1 to 4."""
    input:
        "{root}/kwknn/accuracy.csv",
    output:
        figure("kwknn/{figure}", "accuracy"),
    log:
        "{root}/logs/box_figure/{figure}.log",
    wildcard_constraints:
        figure=r"figure\d+|accuracy_[^/]+",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("figures:boxes", kwknn_jobs.box_figure),
    shell:
        STEP


rule k_figure:
    """Accuracy against k, and how often tuning picks each k."""
    input:
        "{root}/kwknn/accuracy_by_k.csv",
    output:
        figure("kwknn/k_{dataset}", "k"),
    log:
        "{root}/logs/k_figure/{dataset}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("figures:k_curves", kwknn_jobs.k_figure),
    shell:
        STEP
