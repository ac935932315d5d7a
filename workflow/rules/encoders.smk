rule fit_sweep:
    """One method's embeddings, for every setting and split."""
    input:
        dataset_of,
    output:
        "results/studies/{study}/{method}/embeddings.safetensors",
    log:
        "logs/fit/{study}/{method}.log",
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        gpu=lambda wildcards: gpus_wanted() if is_end_to_end(wildcards) else 0,
    params:
        method=method_of,
        device_note=device_note,
        note=CRASH,
        last_crash=last_crash,
        code=method_code,
    script:
        "../scripts/fit_sweep.py"


rule project_gaussians:
    input:
        "results/studies/gaussians/dataset.safetensors",
    output:
        "results/studies/gaussians/projections.csv",
    log:
        "logs/project.log",
    conda:
        ENVIRONMENT
    params:
        code=code_of("project_gaussians"),
    script:
        "../scripts/project_gaussians.py"
