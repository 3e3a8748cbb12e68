"""What a spreadsheet shows and does not store in a cell, and files that are small only when compressed."""

import gzip
import io
import json
import tracemalloc
import zipfile

import openpyxl
import pytest

from gibbsdb.ingest.tables import read_table

ATP = "ATP + H2O = ADP + Pi"


def workbook(rows, merges=(), edits=()):
    """The bytes of a workbook. `edits` replace text in its XML, for what openpyxl does not write."""
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merges:
        book.active.merge_cells(cells)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(edited := io.BytesIO(), "w") as target:
        for name in source.namelist():
            text = source.read(name).decode().replace("<v></v>", "<v/>").replace("<v />", "<v/>")
            for old, new in edits:
                text = text.replace(old, new)
            target.writestr(name, text)
    return edited.getvalue()


@pytest.fixture
def predict(cli, write):
    def predict_file(content, name="in.xlsx"):
        outcome = cli("predict", "--file", write(name, content), "--format", "json")
        assert outcome.code == 0, outcome.err
        return json.loads(outcome.out)

    return predict_file


def test_a_merged_cell_gives_its_value_to_every_row(predict):
    rows = predict(workbook([["reaction", "ph", "set"], [ATP, 9, "a"], [ATP], [ATP]], ["B2:B3", "C2:C4"]))
    assert [(row["ph"], row["set"]) for row in rows] == [(9, "a"), (9, "a"), (7, "a")]


@pytest.mark.parametrize(
    ("header", "merges"),
    [
        ([["reaction", "Conditions", None, "I"], [None, "pH", "T (°C)", "mM"]], ["A1:A2", "B1:C1"]),
        ([["Input", "pH", "T (°C)"], ["reaction", None, None, "I (mM)"]], ["B1:B2", "C1:C2"]),
        ([["Reactions"], ["reaction", "pH", "T (°C)", "I (mM)"]], ["A1:D1"]),
    ],
)
def test_a_header_with_merged_cells(predict, header, merges):
    (row,) = predict(workbook([*header, [ATP, 9, 37, 2]], merges))
    assert (row["ph"], row["temperature"], row["ionic_strength"]) == (9, 310.15, 0.002)


@pytest.mark.parametrize(
    ("cell", "edits"),
    [("=7+2", ()), ("=7+2", [("<v/>", "<v>0</v>")]), ("#DIV/0!", ()), ("#N/A", ())],
    ids=["no value", "placeholder", "error", "failed look-up"],
)
def test_a_cell_with_no_value_refuses_its_row(predict, cell, edits):
    rows = predict(workbook([["reaction", "ph", "note"], [ATP, cell], [ATP, 8, cell]], edits=edits))
    assert [row["status"] for row in rows] == ["invalid", "ok"]
    assert "cell B2" in rows[0]["detail"]


def test_a_calculated_formula_gives_its_result(predict):
    edits = [
        ("<f>1-1</f><v/>", "<f>1-1</f><v>0</v>"),
        ('<c r="C2">', '<c r="C2" t="str">'),
        ('fullCalcOnLoad="1"', ""),
    ]
    (row,) = predict(workbook([["reaction", "I", "ph"], [ATP, "=1-1", '=""']], edits=edits))
    assert (row["status"], row["ionic_strength"], row["ph"]) == ("ok", 0, 7)


def test_a_stored_number_is_not_read_by_the_decimal_commas_of_texts(predict):
    assert [row["ph"] for row in predict(workbook([["reaction", "ph"], [ATP, 7.125], [ATP, "6,5"]]))] == [7.125, 6.5]


@pytest.mark.parametrize("name", ["in.xlsx", "in.csv"])
def test_empty_cells_far_to_the_right_take_no_memory(write, name):
    count, last_column = 500, 16_384
    if name == "in.xlsx":
        edits = [(f'</row><row r="{n + 1}"', f'<c r="XFD{n}" s="0"/></row><row r="{n + 1}"') for n in range(1, count)]
        content = workbook([["reaction"], *[[ATP]] * count], edits=edits)
    else:
        content = "reaction,ph\n" + f"{ATP}{',' * (last_column - 1)}\n" * count
    path = write(name, content)
    tracemalloc.start()
    table = read_table(path, "reaction")
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [table.cell(row, "reaction") for row in table.rows] == [ATP] * count
    assert held < count * last_column  # a byte for each empty cell, where a list of them takes eight


def test_too_many_lines_or_columns_are_refused(cli, write):
    blank = write("blank.csv.gz", gzip.compress(f"reaction\n{ATP}".encode() + b"\n" * 20_000_001))
    assert "more than 20000000 lines" in cli("predict", "--file", blank).err
    titles = ["reaction", *(f"c{number}" for number in range(5000))]
    for wide in (write("wide.csv", ",".join(titles)), write("wide.xlsx", workbook([titles]))):
        assert "more than 5000 columns" in cli("predict", "--file", wide).err
