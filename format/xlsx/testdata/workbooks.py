"""Write one frame as CSV and as .xlsx, and a workbook of awkward sheets."""

import datetime

import openpyxl
import pandas as pd
from openpyxl.utils.datetime import CALENDAR_MAC_1904

frame = pd.DataFrame(
    {
        "double": [1.234, None, -2.5e-7] * 4,
        "count": [-7, 0, 2**40] * 4,
        "flag": [True, False, None] * 4,
        "région": ["EU", "NA", None] * 4,
        "zip": ["00501", "12E3", "a,\n<b>"] * 4,
        "day": [datetime.date(2024, 2, 29), None, datetime.date(1900, 1, 31)] * 4,
        "stamp": pd.to_datetime(["2024-01-31 12:30:05", "1969-12-31 23:59:59", None] * 4),
    }
)
frame.to_csv("frame.csv")
frame.to_excel("frame.xlsx", engine="openpyxl")

book = openpyxl.Workbook()
book.epoch = CALENDAR_MAC_1904
book.active.title = "Blank"
hidden = book.create_sheet("Hidden")
hidden.append(["secret"])
hidden.sheet_state = "hidden"
report = book.create_sheet("Report")
report.append(["Sales by day"])
report.merge_cells("A1:E1")
report.append([])
report.append(["day", "clock", "zip", "share", "wait"])
for day in range(1, 4):
    report.append([datetime.date(2024, 3, day), datetime.time(9, day), 500 + day, day / 8, day])
    formats = ["dd/mm/yyyy", "h:mm", "00000", "0%", '0.0 "days";[Red]0']
    for cell, code in zip(report[report.max_row], formats, strict=True):
        cell.number_format = code
formulas = book.create_sheet("Uncomputed")
formulas.append(["a", "b"])
formulas.append([1, "=A2*2"])
book.save("sheets.xlsx")

pd.DataFrame({"a": [1], "b": ["=A2*2"]}).to_excel(
    "xlsxwriter.xlsx", index=False, engine="xlsxwriter"
)
