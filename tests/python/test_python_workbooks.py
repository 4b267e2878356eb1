"""Workbooks are read as the same cells in CSV are."""

import datetime
import sys

import openpyxl
import pytest

import tallyset as ts

ORDERS = [["order", "product"], [1, "tea"], [1, "jam"], [2, "tea"]]
LONG = {"id": "order", "item": "product"}


@pytest.fixture
def workbook(tmp_path):
    def save(name="shop.xlsx", hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / name)
        return tmp_path / name

    return save


def test_a_sheet_without_a_header_keeps_its_first_basket(workbook):
    data = ts.read(workbook(a=[["tea", "oil, olive"], ["tea"], [], ["jam", "tea", "two\nlines"]]))
    assert len(data) == 3
    assert data.item_counts() == {"tea": 3, "jam": 1, "oil, olive": 1, "two\nlines": 1}


def test_one_column_is_not_split_at_its_spaces(workbook):
    path = workbook(a=[["whole milk"], ["rye bread"], ["whole milk"]])
    assert ts.read(path, layout="baskets").item_counts() == {"whole milk": 2, "rye bread": 1}


def test_title_rows_are_skipped_and_a_doubtful_layout_is_refused(workbook):
    path = workbook(a=[["Sales in March"], [], *ORDERS])
    assert ts.read(path, **LONG).item_counts() == {"tea": 2, "jam": 1}
    with pytest.raises(ts.UsageError, match=r"shop\.xlsx"):
        ts.read(workbook(a=ORDERS))


def test_cells_have_the_labels_of_their_values(workbook):
    cells = [123456789012345, 2.5, "007", True, datetime.datetime(2024, 1, 31, 10, 30)]
    path = workbook(a=[list("abcde"), cells])
    expected = {"a=123456789012345", "b=2.5", "c=007", "d=true", "e=2024-01-31 10:30:00"}
    assert ts.read(path, layout="table").item_counts().keys() == expected


def test_no_sheet_with_data_is_passed_over_silently(workbook):
    path = workbook(empty=[], march=ORDERS, april=[ORDERS[0], [3, "rye"]])
    with pytest.raises(ts.UsageError, match=r"'march', 'april'.*sheet='march'"):
        ts.read(path, **LONG)
    assert ts.read(path, sheet="april", **LONG).ids == ts.read(path, sheet=2, **LONG).ids == [3]
    assert ts.read(path, sheet=["march", "april"], **LONG).ids == [1, 2, 3]
    with pytest.raises(ts.UsageError, match="no sheet 'may'"):
        ts.read(path, sheet="may", **LONG)
    path = workbook(empty=[], lists=[["x"]], march=ORDERS, hidden=["lists"])
    assert ts.read(path, **LONG).ids == [1, 2]


def test_several_workbooks_are_one_data_set(workbook):
    paths = [workbook("a.xlsx", a=ORDERS), workbook("b.xlsx", a=[ORDERS[0][::-1], ["rye", 2]])]
    assert ts.read(paths, **LONG).item_counts() == {"tea": 2, "jam": 1, "rye": 1}


def test_an_index_takes_its_workbook_as_data(workbook):
    path = workbook(a=ORDERS)
    assert ts.index(path, min_count=2, **LONG).query("jam & tea", data=path) == (1, 1)


def test_text_under_a_workbooks_name_is_text(tmp_path):
    (tmp_path / "export.xls").write_text("tea\tjam\ntea\n", encoding="utf-8")
    assert ts.read(tmp_path / "export.xls").item_counts() == {"tea": 2, "jam": 1}


def test_failures_name_their_cause(workbook, monkeypatch):
    path = workbook(a=ORDERS)
    with pytest.raises(ts.UsageError, match="sheet= is for workbooks"):
        ts.read([["tea"]], sheet=0)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ts.DataError, match=r"shop\.xlsx as a workbook"):
        ts.read(path)
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    with pytest.raises(ts.DataError, match=r"tallyset\[excel\]"):
        ts.read(path)
