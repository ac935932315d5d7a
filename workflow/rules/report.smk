ruleorder: draw_figure4 > draw_figure


rule make_table:
    input:
        results=lambda wildcards: results_of(wildcards.name),
        published=ROOT / "workflow/resources/published.csv",
    output:
        multiext("results/tables/{name}", ".csv", ".md", ".tex"),
    log:
        "logs/tables/{name}.log",
    conda:
        ENVIRONMENT
    params:
        plan=lambda wildcards: plan_of(wildcards.name),
        code=code_of("make_table"),
    script:
        "../scripts/make_table.py"


rule draw_figure:
    input:
        lambda wildcards: results_of(wildcards.name),
    output:
        multiext("results/figures/{name}", ".pdf", ".png", ".csv"),
    log:
        "logs/figures/{name}.log",
    conda:
        ENVIRONMENT
    params:
        plan=lambda wildcards: plan_of(wildcards.name),
        code=code_of("draw_figure"),
    script:
        "../scripts/draw_figure.py"


rule draw_figure4:
    input:
        "results/studies/gaussians/dataset.safetensors",
    output:
        multiext("results/figures/figure4", ".pdf", ".png", ".csv"),
    log:
        "logs/figures/figure4.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("draw_figure4"),
    script:
        "../scripts/draw_figure4.py"


rule table1:
    input:
        target_files("table1"),


rule table2:
    input:
        target_files("table2"),


rule figure4:
    input:
        target_files("figure4"),


rule figure5a:
    input:
        target_files("figure5a"),


rule bounds:
    input:
        target_files("bounds"),
