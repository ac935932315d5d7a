ruleorder: prepare_own > prepare_dataset


rule download_backbone:
    """On the submitting machine, which has the network. It is kept, so later runs use that commit."""
    output:
        "data/backbones/{repository}/model.safetensors",
        "data/backbones/{repository}/config.json",
        "data/backbones/{repository}/revision.txt",
    log:
        "logs/download/backbones/{repository}.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/download_backbone.py"


rule extract_image_features:
    input:
        unpack(image_inputs),
        unpack(hub_inputs),
    output:
        "results/studies/{study}/image-features.safetensors",
    log:
        "logs/extract/{study}.log",
        device="logs/devices/extract_image_features/{study}.txt",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        gpu=lambda wildcards: gpus_wanted(),
    params:
        images=study_value("images"),
        reading=study_values("names", "missing", "sheet"),
        device=CONFIG["device"],
        code=code_of("extract_image_features"),
    script:
        "../scripts/extract_image_features.py"


rule prepare_own:
    input:
        unpack(own_inputs),
    output:
        "results/studies/{study}/dataset.safetensors",
    log:
        "logs/prepare/{study}.log",
    wildcard_constraints:
        study=any_study(lambda study: study["file"]),
    conda:
        ENVIRONMENT
    params:
        study=study_values(
            "target", "sensitive", "drop", "categorical", "group_by", "independent_rows"
        ),
        reading=study_values("names", "missing", "sheet", "categorical"),
        seeds=lambda wildcards: seeds_of(wildcards.study),
        code=code_of("prepare_own"),
    script:
        "../scripts/prepare_own.py"
