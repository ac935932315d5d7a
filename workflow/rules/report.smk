rule make_table:
    input:
        results=lambda wildcards: results_of(wildcards.name),
        published=ROOT / "workflow/resources/published.csv",
    output:
        table_files("{name}"),
    log:
        "logs/tables/{name}.log",
    wildcard_constraints:
        name=any_of(TABLES),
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
        figure_files("{name}"),
    log:
        "logs/figures/{name}.log",
    wildcard_constraints:
        name=any_of(name for name in FIGURES if name != "figure4"),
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
        figure_files("figure4"),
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


rule figure5b:
    input:
        target_files("figure5b"),


rule fronts:
    input:
        target_files("fronts"),


rule write_report:
    input:
        outputs=output_files(*OUTPUTS),
        points=lambda wildcards: results_of("fronts") if "fronts" in FIGURES else [],
        backbone=backbone_accuracy,
        published=ROOT / "workflow/resources/published.csv",
        deviations=ROOT / "docs/deviations.md",
    output:
        report("results/report.html", category="Report"),
    log:
        "logs/report.log",
    conda:
        ENVIRONMENT
    params:
        config=CONFIG,
        note=MISSING,
        code=code_of("write_report"),
    script:
        "../scripts/write_report.py"


rule report:
    input:
        target_files(*OUTPUTS),
        "results/report.html",


rule reference:
    """Publish this run for readers. It has no outputs, so a fresh clone still builds everything."""
    input:
        rules.report.input,
    log:
        "logs/reference.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/copy_reference.py"
