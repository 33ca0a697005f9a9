"""Reading the cell that a directive names by its labels."""

from taintcrawl.checking.model import CellIdentity
from taintcrawl.directives.model import Directive
from taintcrawl.documents.model import Document
from taintcrawl.documents.tables.lookup import Query, find_cell
from taintcrawl.documents.tables.messages import NoSuchCellError
from taintcrawl.documents.tables.model import document_tables
from taintcrawl.selectors.patterns import SelectorError


def read_cell(document: Document, directive: Directive) -> tuple[str, CellIdentity]:
    try:
        found = find_cell(document, Query(directive.rows, directive.columns, directive.table))
    except NoSuchCellError as error:
        raise SelectorError(str(error)) from None
    cell, period = found.cell, found.period
    return cell.text, CellIdentity(
        table=cell.table.title,
        row_labels=cell.row_labels,
        headings=cell.headings,
        period=found.written_period,
        period_start=period.first.isoformat() if period else "",
        period_end=period.last.isoformat() if period else "",
        unit=cell.unit,
        status=cell.status,
        footnotes=cell.footnotes,
        place=(document.view(document_tables).index(cell.table), cell.row, cell.column),
        file=directive.file,
        number="" if cell.number is None else f"{cell.number:f}",
    )
