checkpoint download:
    """A data set's files or, if they cannot be had, a note on what was tried."""
    output:
        directory("data/downloads/{source}"),
    log:
        "logs/download/{source}.log",
    priority: 3
    conda:
        ENVIRONMENT
    params:
        files=lambda wildcards: SOURCES[wildcards.source],
        note=MISSING,
        code=code_of("download"),
    script:
        "../scripts/download.py"


rule prepare_dataset:
    input:
        download_of,
    output:
        "results/studies/{study}/dataset.safetensors",
    log:
        "logs/prepare/{study}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        data=study_value("data"),
        seeds=lambda wildcards: seeds_of(wildcards.study),
        code=code_of("prepare_dataset"),
    script:
        "../scripts/prepare_dataset.py"
