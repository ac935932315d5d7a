# FairGAN's runs, and the data that each needs.
FAIRGAN = CONFIG["fairgan"] or {}
SCENARIOS = {name: entry for name, entry in FAIRGAN.get("scenarios", {}).items() if entry}
FAIRGAN_SOURCES = ({"adult": {"adult"}} if FAIRGAN.get("gan") else {}) | {
    name: {FAIRGAN["source"]["data"], entry["data"]} for name, entry in SCENARIOS.items()
}


wildcard_constraints:
    scenario=any_of(SCENARIOS),


def scenario_files(wildcards):
    return {
        "source_table": f"data/downloads/{FAIRGAN['source']['data']}",
        "source": "results/fairgan/source.safetensors",
        "table": f"data/downloads/{SCENARIOS[wildcards.scenario]['data']}",
    }


def direct_settings(wildcards):
    settings = FAIRGAN["reprogramming"]
    return {"rates": settings["rates"], "steps": settings["direct_steps"]}


def fairgan_results(*kinds):
    runs = [
        run for run, sources in FAIRGAN_SOURCES.items() if all(map(is_available, sorted(sources)))
    ]
    return [f"results/fairgan/{run}/{kind}.csv" for run in runs for kind in kinds]
