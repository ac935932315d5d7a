from snakemake.utils import min_version

min_version("9.27")


configfile: "config.yaml"


include: "workflow/rules/common/setup.smk"
include: "workflow/rules/common/forking.smk"
include: "workflow/rules/common/studies.smk"
include: "workflow/rules/common/sources.smk"
include: "workflow/rules/common/scenarios.smk"
include: "workflow/rules/common/outputs.smk"
include: "workflow/rules/common/progress.smk"
include: "workflow/rules/common/summary.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/encoders.smk"
include: "workflow/rules/probes.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/fairgan.smk"
include: "workflow/rules/own.smk"


# On a cluster these stay on the submitting machine, which has the network.
localrules:
    download,
    select_setting,
    make_table,
    make_fairgan_tables,
    judge_claims,
    write_report,
    quick,
    reference,


rule all:
    default_target: True
    input:
        rules.report.input,


rule offline:
    """Everything that needs no download."""
    input:
        target_files(*(name for name in REPORTED if not sources_of(name))),


onstart:
    fork_jobs()
    rest_between_jobs()


onsuccess:
    if close_run():
        sys.exit("A method crashed. All else was built.")


onerror:
    close_run()
