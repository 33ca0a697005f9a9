"""The formats. Each is offered a body in this order, and the first that knows it reads it."""

from taintcrawl.documents.formats import csv, docx, html, json, pcaxis, pdf, spreadsheet, text, xml, zip

FORMATS = (
    spreadsheet.SPREADSHEET,
    docx.DOCX,
    zip.ZIP,
    pdf.PDF,
    json.JSON,
    xml.XML,
    html.HTML,
    pcaxis.PCAXIS,
    csv.CSV,
    text.TEXT,
)
