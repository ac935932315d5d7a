# From the table of outputs in report/outputs.py to the files that each one reads and writes.
from fairrep.report.outputs import OUTPUTS, output_named, plan_outputs, studies_of
from fairrep.studies.names import describe_study

with config_errors():
    PLANS = plan_outputs(CONFIG, fairgan=bool(FAIRGAN_SOURCES))
REPORTED = [name for name in PLANS if name != "quick"]


def any_output(kind, made_from):
    """A wildcard constraint: the outputs that have a `kind`, "table" or "figure"."""
    outputs = {name: output_named(name) for name in PLANS}
    return any_of(
        name for name, one in outputs.items() if getattr(one, kind) and one.made_from == made_from
    )


def figure_module(wildcards):
    return f"fairrep.report.figures.{output_named(wildcards.name).figure}"


def names_in(wildcards):
    studies = studies_of(output_named(wildcards.name), CONFIG)
    descriptions = {name: describe_study(name, studies[name]) for name in PLANS[wildcards.name]}
    return {"labels": CONFIG["labels"], "descriptions": descriptions}


def plan_by_folder(output):
    """`quick` keeps its studies apart, so that it and the full run never replace each other's."""
    prefix = QUICK if output == "quick" else ""
    return {prefix + study: methods for study, methods in PLANS.get(output, {}).items()}


def sources_of(output):
    if output_named(output).made_from == "fairgan":
        return sorted(set().union(*FAIRGAN_SOURCES.values()))
    return sorted({source_of(study) for study in plan_by_folder(output)} - {None})


def results_of(output):
    return result_files(plan_by_folder(output))


def all_results(wildcards):
    public = {name: study for name, study in CONFIG["studies"].items() if not study["file"]}
    return result_files({name: study["methods"] for name, study in public.items()})


def result_files(plan):
    """Those that exist, given the downloads that succeeded."""
    files = []
    for study, methods in plan.items():
        if is_available(source_of(study)):
            last = "selected" if STUDIES[study]["audit_seeds"] == 0 else "points"
            files += [f"results/studies/{study}/{method}/{last}.csv" for method in methods]
    return files


def backbone_accuracy(wildcards):
    wanted = "figure5b" in PLANS and is_available("cifar100")
    return "results/backbone/accuracy.csv" if wanted else []


def table_files(name):
    stem = f"results/tables/{name}"
    return [report(f"{stem}.csv", category="Tables"), f"{stem}.md", f"{stem}.tex", f"{stem}.json"]


def figure_files(name):
    stem = f"results/figures/{name}"
    return [f"{stem}.pdf", report(f"{stem}.png", category="Figures"), f"{stem}.csv", f"{stem}.tex"]


def output_files(*outputs):
    files = []
    for name in outputs:
        if output_named(name).table:
            files += table_files(name)
        if output_named(name).figure:
            files += figure_files(name)
    return ["".join(file) for file in files]  # plain text, without the flags that outputs carry


def judged_tables():
    return [f"results/tables/{name}.csv" for name in PLANS if output_named(name).judged]


def target_files(*outputs):
    """The outputs' files, and their downloads, so that a missing one is tried again."""
    if unknown := [name for name in outputs if name not in PLANS]:

        def refuse(wildcards):
            raise WorkflowError(f"The configuration has no study for {', '.join(unknown)}.")

        return refuse
    downloads = {f"data/downloads/{source}" for name in outputs for source in sources_of(name)}
    return [*sorted(downloads), *output_files(*outputs)]
