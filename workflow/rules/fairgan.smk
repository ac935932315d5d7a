rule train_published_gan:
    """FairGAN with Xu's losses, two phases and pretrained decoder."""
    input:
        "data/downloads/adult",
    output:
        scores="results/fairgan/adult/published-scores.csv",
        histograms="results/fairgan/adult/published-histograms.csv",
        curves="results/fairgan/adult/published-curves.csv",
    log:
        "logs/fairgan/adult-published.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        task=lambda wildcards: {
            key: FAIRGAN["gan"][key] for key in ("label", "protected", "limits")
        },
        settings=lambda wildcards: FAIRGAN["published"]["gan"],
        seeds=CONFIG["seeds"],
        code=code_of("train_published_gan"),
    script:
        "../scripts/train_published_gan.py"


rule train_gans:
    """With our additions: the plain GAN, FairGAN, and FairGAN moved to a shifted population."""
    input:
        "data/downloads/adult",
    output:
        scores="results/fairgan/adult/scores.csv",
        histograms="results/fairgan/adult/histograms.csv",
    log:
        "logs/fairgan/adult.log",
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
    priority: 2
    conda:
        ENVIRONMENT
    params:
        source=FAIRGAN.get("source"),
        code=code_of("train_source"),
    script:
        "../scripts/train_source.py"


rule reprogram_as_published:
    """The paper's losses alone, and the direct classifier that they are measured against."""
    input:
        unpack(scenario_files),
    output:
        scores="results/fairgan/{scenario}/published-scores.csv",
        histograms="results/fairgan/{scenario}/published-histograms.csv",
        curves="results/fairgan/{scenario}/published-curves.csv",
    log:
        "logs/fairgan/{scenario}-published.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        source=FAIRGAN.get("source"),
        scenario=lambda wildcards: SCENARIOS[wildcards.scenario],
        direct=direct_settings,
        settings=lambda wildcards: FAIRGAN["published"]["reprogramming"],
        seeds=CONFIG["seeds"],
        code=code_of("reprogram_as_published"),
    script:
        "../scripts/reprogram_as_published.py"


rule reprogram_scenario:
    """The same three levels with our additions."""
    input:
        unpack(scenario_files),
    output:
        scores="results/fairgan/{scenario}/scores.csv",
        histograms="results/fairgan/{scenario}/histograms.csv",
    log:
        "logs/fairgan/{scenario}.log",
    priority: 2
    conda:
        ENVIRONMENT
    params:
        source=FAIRGAN.get("source"),
        scenario=lambda wildcards: SCENARIOS[wildcards.scenario],
        direct=direct_settings,
        settings=FAIRGAN.get("reprogramming"),
        seeds=CONFIG["seeds"],
        code=code_of("reprogram_scenario"),
    script:
        "../scripts/reprogram_scenario.py"


rule make_fairgan_tables:
    input:
        lambda wildcards: fairgan_results("published-scores", "scores"),
    output:
        selected=table_files("fairgan"),
        sweeps=table_files("fairgan-sweeps"),
    log:
        "logs/tables/fairgan.log",
    conda:
        ENVIRONMENT
    params:
        runs=list(FAIRGAN_SOURCES),
        code=code_of("make_fairgan_tables"),
    script:
        "../scripts/make_fairgan_tables.py"


rule draw_histograms:
    input:
        lambda wildcards: fairgan_results("published-histograms", "histograms"),
    output:
        figure_files("fairgan"),
    log:
        "logs/figures/fairgan.log",
    conda:
        ENVIRONMENT
    params:
        runs=list(FAIRGAN_SOURCES),
        style=CONFIG["figures"],
        code=code_of("draw_histograms"),
    script:
        "../scripts/draw_histograms.py"


rule draw_curves:
    input:
        lambda wildcards: fairgan_results("published-curves"),
    output:
        figure_files("fairgan-curves"),
    log:
        "logs/figures/fairgan-curves.log",
    conda:
        ENVIRONMENT
    params:
        runs=list(FAIRGAN_SOURCES),
        style=CONFIG["figures"],
        code=code_of("draw_curves"),
    script:
        "../scripts/draw_curves.py"
