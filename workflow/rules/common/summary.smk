# The last lines of a run.
HEADLINES = "results/verdicts/headlines.txt"


def close_run():
    """Say what was made and what was not, and have the next run try again what failed.

    Returns whether a method crashed.
    """
    missing = {path.parent.name: path for path in Path("data/downloads").glob(f"*/{MISSING}")}
    lines = result_lines(missing)
    if "results/report.html" in PROGRESS.files and Path("results/report.html").exists():
        lines += ["  report: results/report.html", "", Path(HEADLINES).read_text().rstrip()]
    for source, note in sorted(missing.items()):
        lines += ["", f"Missing data set {source}:", note.read_text()]
        shutil.rmtree(note.parent)
    crashes = sorted(Path("results/studies").rglob(CRASH))
    for note in crashes:
        study, method = note.parts[-3:-1]
        lines += ["", f"The method {method} crashed on {study}:", note.read_text()]
        note.replace(note.with_name(LAST_CRASH))
    PROGRESS.clear()
    print("\n".join(lines), file=sys.stderr)
    return bool(crashes)


def result_lines(missing):
    """A line for each output that this run had to do with."""
    lines = []
    for name in PLANS:
        files = [file for file in output_files(name) if file in PROGRESS.files]
        shown = [file for file in files if file.endswith((f"tables/{name}.csv", ".pdf"))]
        state = ", ".join(file for file in shown if Path(file).exists()) or "not made"
        if lacking := [source for source in sources_of(name) if source in missing]:
            state += f"; not run on {', '.join(lacking)}"
        if files:
            lines.append(f"  {name}: {state}")
    return ["", "Results:", *lines] if lines else []
