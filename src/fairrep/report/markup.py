"""A table of text as Markdown and as LaTeX. Every cell stays text in both."""

import re

import pandas as pd

LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"±": r"$\pm$", "Δ": r"$\Delta$", "λ": r"$\lambda$", "γ": r"$\gamma$", "δ": r"$\delta$"},
    **{"–": "--", "−": "$-$", "×": r"$\times$", "\n": " "},
}


def markdown(table: pd.DataFrame, caption: str) -> str:
    header, *rows = (
        "| " + " | ".join(map(_markdown_text, row)) + " |" for row in [table.columns, *table.values]
    )
    return "\n".join(
        [_markdown_text(caption), "", header, "|" + "---|" * table.shape[1], *rows, ""]
    )


def latex(table: pd.DataFrame, caption: str) -> str:
    """Needs the booktabs and graphicx packages. A rule starts each group of the first column."""
    header, *rows = (
        " & ".join(map(_latex_text, row)) + r" \\" for row in [table.columns, *table.values]
    )
    body = [
        rf"\midrule {row}" if first else row
        for row, first in zip(rows, table.iloc[:, 0], strict=True)
    ]
    return "\n".join(
        [
            r"\begin{table*}",
            rf"\caption{{{_latex_text(caption)}}}",
            r"\resizebox{\linewidth}{!}{%",
            rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}",
            *(r"\toprule", header, *body, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table*}",
            "",
        ]
    )


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text).replace("\n", " ")


def _latex_text(text: str) -> str:
    return text.translate(str.maketrans(LATEX))
