ruleorder: prepare_own > prepare_dataset


rule extract_image_features:
    input:
        unpack(image_inputs),
    output:
        "results/studies/{study}/image-features.safetensors",
    log:
        "logs/extract/{study}.log",
    benchmark:
        "logs/costs/extract_image_features/{study}.tsv"
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        gpu=gpus_wanted(),
    params:
        images=study_value("images"),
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
    benchmark:
        "logs/costs/prepare_own/{study}.tsv"
    wildcard_constraints:
        study=any_study(lambda study: study["file"]),
    conda:
        ENVIRONMENT
    params:
        study=study_values(
            "target", "sensitive", "drop", "categorical", "group_by", "independent_rows"
        ),
        seeds=lambda wildcards: seeds_of(wildcards.study),
        code=code_of("prepare_own"),
    script:
        "../scripts/prepare_own.py"
