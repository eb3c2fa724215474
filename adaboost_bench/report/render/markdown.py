"""Write a report's blocks as Markdown, and its tables as LaTeX."""

from collections.abc import Iterable
from urllib.parse import quote

from adaboost_bench.report.document import Block, Bullets, Cell, Heading, Image, Paragraph, Table
from adaboost_bench.report.render.escaping import latex, markdown


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_markdown_block, blocks))) + "\n"


def _markdown_block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {markdown(text)}"
        case Paragraph(text):
            return markdown(text)
        case Bullets(items):
            return "\n".join(f"- {markdown(item)}" for item in items)
        case Image(path, caption):
            return f"![{markdown(caption)}]({quote(path)})"
        case Table():
            return _markdown_table(block)


def _markdown_table(table: Table) -> str:
    lines = [
        [markdown(f"{group} {name}") for group, name in table.headers],
        ["---" if index < table.n_labels else "---:" for index in range(len(table.columns))],
        *([_markdown_cell(cell) for cell in row] for row in table.cells),
    ]
    title = f"**{markdown(table.title)}**" if table.title else ""
    grid = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return "\n\n".join(filter(None, [title, grid, _markdown_block(Bullets(table.notes))]))


def _markdown_cell(cell: Cell) -> str:
    text = f"**{markdown(cell.text)}**" if cell.bold else markdown(cell.text)
    return f"{text} {markdown(cell.detail)}".strip()


def to_latex(tables: Iterable[Table]) -> str:
    return "% Needs \\usepackage{booktabs,graphicx}.\n" + "\n".join(map(_latex_table, tables))


def _latex_table(table: Table) -> str:
    groups = [rf"\multicolumn{{{width}}}{{c}}{{{latex(name)}}}" for name, width in table.spans]
    header = [groups] * bool(groups) + [[latex(name) for name in table.columns]]
    alignment = "l" * table.n_labels + "r" * (len(table.columns) - table.n_labels)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{latex(' '.join([f'{table.title}.', *table.notes]))}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        *map(_latex_row, header),
        r"\midrule",
        *(_latex_row(map(_latex_cell, row)) for row in table.cells),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_cell(cell: Cell) -> str:
    text = rf"\textbf{{{latex(cell.text)}}}" if cell.bold else latex(cell.text)
    return f"{text} {latex(cell.detail)}".strip()
