"""Saves one shot list as Word, OpenDocument and old Excel files, with other people's libraries."""

import docx
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow
from odf.text import P

ROWS = [
    ["Shot", "Description", "Seconds"],
    ["010", "Café opens, pan left", 2.5],
    ["020", "An owl lands", 4],
]

document = docx.Document()
document.add_heading("Our film", 0)
document.add_paragraph("This is the plan for our trailer.")
table = document.add_table(0, 4)
for row, picture in zip(ROWS, [None, "one.png", "two.png"], strict=True):
    cells = table.add_row().cells
    for cell, value in zip(cells, row, strict=False):
        cell.text = str(value)
    if picture:
        cells[3].paragraphs[0].add_run().add_picture(picture)
document.save("list.docx")

workbook = xlwt.Workbook()
workbook.add_sheet("Crew").write(0, 0, "Nobody yet")
sheet = workbook.add_sheet("Shots")
for y, row in enumerate(ROWS):
    for x, value in enumerate(row):
        sheet.write(y, x, value)
workbook.save("list.xls")

spreadsheet = OpenDocumentSpreadsheet()
table = Table(name="Shots")
for row in ROWS:
    cells = TableRow()
    for value in row:
        cell = (
            TableCell(valuetype="string")
            if isinstance(value, str)
            else TableCell(valuetype="float", value=value)
        )
        cell.addElement(P(text=str(value).replace(".", ",")))
        cells.addElement(cell)
    cells.addElement(TableCell(numbercolumnsrepeated=16000))
    table.addElement(cells)
# LibreOffice ends a sheet with its million empty rows.
empty = TableRow(numberrowsrepeated=1048000)
empty.addElement(TableCell(numbercolumnsrepeated=16384))
table.addElement(empty)
spreadsheet.spreadsheet.addElement(table)
spreadsheet.save("list.ods")
