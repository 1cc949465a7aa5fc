# The KUNN paper's protocol: split, search, test, tabulate.


rule split:
    """One outer split and its inner splits, shared by all algorithms."""
    input:
        planned(kunn_jobs.preferences),
    output:
        train="{out}/work/splits/{setup}/train{split}.npz",
        test="{out}/work/splits/{setup}/test{split}.npz",
        counts="{out}/records/kunn/{setup}/counts{split}.json",
    log:
        "{out}/logs/split/{setup}/{split}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("split", kunn_jobs.split),
    shell:
        STEP


rule search:
    """Score a whole grid on the inner splits. It is not given the test file."""
    input:
        rules.split.output.train,
    output:
        "{out}/records/kunn/{setup}/{algorithm}/grid{split}.csv",
    log:
        "{out}/logs/search/{setup}/{algorithm}/{split}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("search", kunn_jobs.fit),
    shell:
        STEP


rule test:
    """Choose a point per measure, refit on the outer training set, and test."""
    input:
        rules.split.output.train,
        rules.split.output.test,
        rules.search.output,
    output:
        users="{out}/records/kunn/{setup}/{algorithm}/users{split}.csv",
        chosen="{out}/records/kunn/{setup}/{algorithm}/chosen{split}.json",
    log:
        "{out}/logs/test/{setup}/{algorithm}/{split}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("test", kunn_jobs.fit),
    shell:
        STEP


rule top_lists:
    """Time one fit at the point chosen for HR@N, and describe its top N."""
    input:
        rules.split.output.train,
        rules.test.output.chosen,
    output:
        "{out}/records/kunn/{setup}/{algorithm}/lists{split}.json",
    log:
        "{out}/logs/top_lists/{setup}/{algorithm}/{split}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("top_lists", kunn_jobs.fit),
    shell:
        STEP


rule pop_protocols:
    """pop with and without the user's known items in the ranking."""
    input:
        planned(kunn_jobs.all_splits),
    output:
        "{out}/records/kunn/{setup}/pop_protocols.csv",
    log:
        "{out}/logs/pop_protocols/{setup}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("pop_protocols", kunn_jobs.pop_protocols),
    shell:
        STEP


rule explain:
    """Worked explanations by KUNN and the user-based model."""
    input:
        planned(kunn_jobs.explain_inputs),
    output:
        "{out}/records/kunn/{setup}/explanations.csv",
    log:
        "{out}/logs/explain/{setup}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("explain", kunn_jobs.explain),
    shell:
        STEP


rule kunn_tables:
    """Tables 1 to 3, chosen parameters, paired tests and explanations."""
    input:
        planned(lambda plan, _: plan.kunn_records()),
    output:
        tables("kunn"),
    log:
        "{root}/logs/kunn_tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("kunn_tables:paper", kunn_jobs.kunn_tables),
    shell:
        STEP


rule grid_figure:
    """A heat map of KUNN's grid."""
    input:
        planned(kunn_jobs.kunn_grids),
    output:
        figure("kunn/grid_{setup}", "grid"),
    log:
        "{root}/logs/grid_figure/{setup}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("figures:grid", kunn_jobs.setup_figure),
    shell:
        STEP


rule explanation_figure:
    """The worked explanations, side by side."""
    input:
        planned(kunn_jobs.explanations),
    output:
        figure("kunn/explanations_{setup}", "explanations"),
    log:
        "{root}/logs/explanation_figure/{setup}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("figures:explanations", kunn_jobs.setup_figure),
    shell:
        STEP


rule extended_tables:
    """Every algorithm on every measure."""
    input:
        planned(lambda plan, _: plan.kunn_records(extended=True)),
    output:
        tables("extended"),
    log:
        "{root}/logs/extended_tables.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
    params:
        job=step("kunn_tables:extended", kunn_jobs.extended_tables),
    shell:
        STEP


rule cost_figure:
    """Accuracy against training time."""
    input:
        "{root}/extended/table.csv",
        "{root}/extended/training_times.csv",
    output:
        figure("extended/cost_{setup}", "cost"),
    log:
        "{root}/logs/cost_figure/{setup}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=500,
    params:
        job=step("figures:cost", kunn_jobs.cost_figure),
    shell:
        STEP
