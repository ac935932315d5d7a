rule probe_sweep:
    """The paper's protocol, at every point."""
    input:
        dataset=dataset_of,
        embeddings="results/studies/{study}/{method}/embeddings.safetensors",
    output:
        "results/studies/{study}/{method}/scores.csv",
    log:
        "logs/probe/{study}/{method}.log",
    priority: 1
    conda:
        ENVIRONMENT
    params:
        target=study_value("target_probe"),
        adversary=study_value("adversary_probe"),
        code=code_of("probe_sweep"),
    script:
        "../scripts/probe_sweep.py"


rule select_setting:
    input:
        "results/studies/{study}/{method}/scores.csv",
    output:
        "results/studies/{study}/{method}/selected.csv",
    log:
        "logs/select/{study}/{method}.log",
    priority: 1  # so that the longest audits can start first
    conda:
        ENVIRONMENT
    params:
        balanced=study_value("balanced"),
        code=code_of("select_setting"),
    script:
        "../scripts/select_setting.py"


rule audit_sweep:
    """Fresh attackers, on rows that the encoder never saw."""
    input:
        dataset=dataset_of,
        embeddings="results/studies/{study}/{method}/embeddings.safetensors",
        selected="results/studies/{study}/{method}/selected.csv",
    output:
        "results/studies/{study}/{method}/points.csv",
    log:
        "logs/audit/{study}/{method}.log",
    conda:
        ENVIRONMENT
    params:
        front_seeds=study_value("front_seeds"),
        audit_seeds=study_value("audit_seeds"),
        code=code_of("audit_sweep"),
    script:
        "../scripts/audit_sweep.py"
