"""Tables as Markdown and LaTeX, and figures as LaTeX. Every cell and caption stays text."""

import re
import unicodedata
from pathlib import Path

import pandas as pd

GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
GREEK_NAMES = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho
    sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
# What pdflatex can set beyond ASCII, with no further package.
SETTABLE = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýÿßœłćčěńřśšşźżžğőűÀÁÂÄÅÆÇÈÉÊÍÑÓÖØÚÜŁČŠŽ°²³µ·‘’“”—…†"
LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{letter: f"$\\{name}$" for letter, name in zip(GREEK, GREEK_NAMES.split(), strict=True)},
    **{"±": r"$\pm$", "≤": r"$\leq$", "≥": r"$\geq$", "→": r"$\to$", "∞": r"$\infty$", "*": "{*}"},
    **{"–": "--", "−": "$-$", "×": r"$\times$", "\n": " "},
}
# These shrink what is too large for the page, and enlarge nothing.
FIT_WIDTH = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}"
FIT_HEIGHT = r"\resizebox{!}{\ifdim\height>.8\textheight.8\textheight\else\height\fi}"


def markdown(table: pd.DataFrame, caption: str) -> str:
    header, *rows = (
        "| " + " | ".join(map(_markdown_text, row)) + " |" for row in [table.columns, *table.values]
    )
    return "\n".join(
        [_markdown_text(caption), "", header, "|" + "---|" * table.shape[1], *rows, ""]
    )


def latex(table: pd.DataFrame, caption: str, name: str) -> str:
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
            rf"\label{{tab:{name}}}",
            r"\smallskip\centering",
            FIT_WIDTH + "{%",
            rf"\begin{{tabular}}{{{'l' * table.shape[1]}}}",
            *(r"\toprule", header, *body, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table*}",
            "",
        ]
    )


def latex_figure(pdf: Path, caption: str) -> str:
    """Needs graphicx. The PDF is found where the run put it, or on LaTeX's graphics path."""
    here, anywhere = (rf"\includegraphics{{{path}}}" for path in (pdf.as_posix(), pdf.name))
    picture = rf"\IfFileExists{{{pdf.as_posix()}}}{{{here}}}{{{anywhere}}}"
    return "\n".join(
        [
            r"\begin{figure*}",
            r"\centering",
            f"{FIT_HEIGHT}{{{FIT_WIDTH}{{%",
            picture + "}}",
            rf"\caption{{{_latex_text(caption)}}}",
            rf"\label{{fig:{pdf.stem}}}",
            r"\end{figure*}",
            "",
        ]
    )


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", text).replace("\n", " ")


def _latex_text(text: str) -> str:
    return "".join(map(_latex_character, unicodedata.normalize("NFC", text)))


def _latex_character(character: str) -> str:
    settable = " " <= character <= "~" or character in SETTABLE
    return LATEX.get(character, character if settable else f"U+{ord(character):04X}")
