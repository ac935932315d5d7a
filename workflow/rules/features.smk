ruleorder: prepare_features > prepare_dataset


rule train_backbone:
    """Stop it at any time: it goes on from its last epoch."""
    input:
        "data/downloads/cifar100",
    output:
        "results/backbone/resnet110.safetensors",
    log:
        "logs/train_backbone.log",
        device="logs/devices/train_backbone.txt",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        gpu=lambda wildcards: gpus_wanted(),
    params:
        recipe=CONFIG["backbone"]["recipe"],
        device=CONFIG["device"],
        code=code_of("train_backbone"),
    script:
        "../scripts/train_backbone.py"


rule extract_features:
    input:
        download="data/downloads/cifar100",
        weights=backbone_weights(),
    output:
        features="results/backbone/features.safetensors",
        accuracy="results/backbone/accuracy.csv",
    log:
        "logs/extract_features.log",
        device="logs/devices/extract_features.txt",
    priority: 3
    conda:
        ENVIRONMENT
    threads: max(1, workflow.cores // 2)  # it would wait for all of them until the run's end
    resources:
        gpu=lambda wildcards: gpus_wanted(),
    params:
        device=CONFIG["device"],
        code=code_of("extract_features"),
    script:
        "../scripts/extract_features.py"


rule prepare_features:
    input:
        "results/backbone/features.safetensors",
    output:
        "results/studies/{study}/dataset.safetensors",
    log:
        "logs/prepare/{study}.log",
    wildcard_constraints:
        study=any_study(lambda study: study["data"] == "cifar100"),
    priority: 3
    conda:
        ENVIRONMENT
    params:
        seeds=lambda wildcards: seeds_of(wildcards.study),
        code=code_of("prepare_features"),
    script:
        "../scripts/prepare_features.py"


rule prepare_images:
    input:
        "data/downloads/cifar100",
    output:
        "results/studies/{study}/images.safetensors",
    log:
        "logs/prepare/{study}-images.log",
    conda:
        ENVIRONMENT
    params:
        seeds=lambda wildcards: seeds_of(wildcards.study),
        code=code_of("prepare_images"),
    script:
        "../scripts/prepare_images.py"
