from snakemake.utils import min_version

min_version("9.27")


configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/features.smk"
include: "workflow/rules/encoders.smk"
include: "workflow/rules/probes.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        target_files(*TABLES, *FIGURES),


rule offline:
    """Everything that needs no download."""
    input:
        target_files(*(name for name in TABLES | FIGURES if not sources_of(name))),


onsuccess:
    close_run()


onerror:
    close_run()
