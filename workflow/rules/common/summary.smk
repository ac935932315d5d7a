# The last lines of a run.
def close_run():
    """List what was made and what was not, and forget failed downloads for the next run."""
    notes = {path.parent.name: path for path in Path("data/downloads").glob(f"*/{MISSING}")}
    lines = ["", "Results:"]
    for name in PLANS:
        first = output_files(name)[0]
        lacking = [source for source in sources_of(name) if source in notes]
        state = "not made" if not Path(first).exists() else first
        if lacking:
            state += f"; not run on {', '.join(lacking)}"
        lines.append(f"  {name}: {state}")
    if Path("results/report.html").exists():
        lines.append("  report: results/report.html")
    for source, note in sorted(notes.items()):
        lines += ["", f"Missing data set {source}:", note.read_text()]
        shutil.rmtree(note.parent)
    print("\n".join(lines), file=sys.stderr)
