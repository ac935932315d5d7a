rule train_gans:
    """The plain GAN, FairGAN, and FairGAN reprogrammed for a shifted population."""
    input:
        "data/downloads/adult",
    output:
        scores="results/fairgan/adult/scores.csv",
        histograms="results/fairgan/adult/histograms.csv",
    log:
        "logs/fairgan/adult.log",
    benchmark:
        "logs/costs/train_gans.tsv"
    priority: 2
    conda:
        ENVIRONMENT
    params:
        settings=FAIRGAN.get("gan"),
        seeds=CONFIG["seeds"],
        code=code_of("train_gans"),
    script:
        "../scripts/train_gans.py"


rule train_source:
    """The classifier and the VAE that all scenarios keep frozen."""
    input:
        source_table=lambda wildcards: f"data/downloads/{FAIRGAN['source']['data']}",
    output:
        "results/fairgan/source.safetensors",
    log:
        "logs/fairgan/source.log",
    benchmark:
        "logs/costs/train_source.tsv"
    priority: 2
    conda:
        ENVIRONMENT
    params:
        source=FAIRGAN.get("source"),
        code=code_of("train_source"),
    script:
        "../scripts/train_source.py"


rule reprogram_scenario:
    input:
        source_table=lambda wildcards: f"data/downloads/{FAIRGAN['source']['data']}",
        source="results/fairgan/source.safetensors",
        table=lambda wildcards: f"data/downloads/{SCENARIOS[wildcards.scenario]['data']}",
    output:
        scores="results/fairgan/{scenario}/scores.csv",
        histograms="results/fairgan/{scenario}/histograms.csv",
    log:
        "logs/fairgan/{scenario}.log",
    benchmark:
        "logs/costs/reprogram_scenario/{scenario}.tsv"
    priority: 2
    conda:
        ENVIRONMENT
    params:
        source=FAIRGAN.get("source"),
        scenario=lambda wildcards: SCENARIOS[wildcards.scenario],
        settings=FAIRGAN.get("reprogramming"),
        seeds=CONFIG["seeds"],
        code=code_of("reprogram_scenario"),
    script:
        "../scripts/reprogram_scenario.py"


rule make_fairgan_tables:
    input:
        lambda wildcards: fairgan_results("scores"),
    output:
        selected=table_files("fairgan"),
        sweeps=table_files("fairgan-sweeps"),
    log:
        "logs/tables/fairgan.log",
    benchmark:
        "logs/costs/make_fairgan_tables.tsv"
    conda:
        ENVIRONMENT
    params:
        runs=list(FAIRGAN_SOURCES),
        code=code_of("make_fairgan_tables"),
    script:
        "../scripts/make_fairgan_tables.py"


rule draw_histograms:
    input:
        lambda wildcards: fairgan_results("histograms"),
    output:
        figure_files("fairgan"),
    log:
        "logs/figures/fairgan.log",
    benchmark:
        "logs/costs/draw_histograms.tsv"
    conda:
        ENVIRONMENT
    params:
        runs=list(FAIRGAN_SOURCES),
        style=CONFIG["figures"],
        code=code_of("draw_histograms"),
    script:
        "../scripts/draw_histograms.py"
