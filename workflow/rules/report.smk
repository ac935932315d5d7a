rule make_table:
    input:
        results=lambda wildcards: results_of(wildcards.name),
        published=ROOT / "workflow/resources/published.csv",
    output:
        table_files("{name}"),
    log:
        "logs/tables/{name}.log",
    wildcard_constraints:
        name=any_output("table", "points"),
    conda:
        ENVIRONMENT
    params:
        plan=lambda wildcards: PLANS[wildcards.name],
        names=names_in,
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
        name=any_output("figure", "points"),
    conda:
        ENVIRONMENT
    params:
        plan=lambda wildcards: PLANS[wildcards.name],
        names=names_in,
        style=CONFIG["figures"],
        module=figure_module,
        code=lambda wildcards: code_of("draw_figure", figure_module(wildcards)),
    script:
        "../scripts/draw_figure.py"


rule draw_projections:
    input:
        "results/studies/gaussians/projections.csv",
    output:
        figure_files("{name}"),
    log:
        "logs/figures/{name}.log",
    wildcard_constraints:
        name=any_output("figure", "projections"),
    conda:
        ENVIRONMENT
    params:
        style=CONFIG["figures"],
        code=code_of("draw_projections"),
    script:
        "../scripts/draw_projections.py"


for output_name in [name for name in OUTPUTS | PLANS if name != "quick"]:

    rule:
        name:
            output_name
        input:
            target_files(output_name),


rule quick:
    """One seed of the main methods. It has no outputs, so it prints its table every time."""
    input:
        target_files("quick"),
    log:
        "logs/quick.log",
    conda:
        ENVIRONMENT
    script:
        "../scripts/print_table.py"


rule judge_claims:
    input:
        tables=judged_tables(),
        sweeps=["results/tables/fairgan-sweeps.csv"] if "fairgan-sweeps" in PLANS else [],
        points=all_results,
        published=ROOT / "workflow/resources/published.csv",
        causes=ROOT / "workflow/resources/causes.csv",
    output:
        claims="results/verdicts/claims.csv",
        numbers="results/verdicts/numbers.csv",
        headlines=HEADLINES,
    log:
        "logs/verdicts.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("judge_claims"),
    script:
        "../scripts/judge_claims.py"


rule draw_agreement:
    input:
        rules.judge_claims.output.numbers,
    output:
        figure_files("agreement"),
    log:
        "logs/figures/agreement.log",
    conda:
        ENVIRONMENT
    params:
        style=CONFIG["figures"],
        code=code_of("draw_agreement"),
    script:
        "../scripts/draw_agreement.py"


rule write_report:
    input:
        claims=rules.judge_claims.output.claims,
        numbers=rules.judge_claims.output.numbers,
        agreement="results/figures/agreement.png",
        outputs=output_files(*REPORTED),
        points=all_results,
        backbone=backbone_accuracy,
        deviations=ROOT / "docs/deviations.md",
        templates=sorted(ROOT.glob("src/fairrep/report/templates/*.html")),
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
        target_files(*REPORTED),
        rules.judge_claims.output,
        rules.draw_agreement.output,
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
