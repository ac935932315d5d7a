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
        gpu=lambda wildcards: gpus_wanted() * is_end_to_end(wildcards),
    params:
        method=method_of,
        code=method_code,
    script:
        "../scripts/fit_sweep.py"
