"""Expected values and refusals were confirmed with Weka 3.9.7, except where a test says otherwise."""

import gzip
import io
import random

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from scipy.io import arff as scipy_arff

from idsvmr.io import arff_rows
from idsvmr.io.reading import read_table
from idsvmr.io.table import TableError

HEADER = """% a comment
@RELATION 'a test'
@attribute x REAL
@attribute 'the note' string
@attribute kind {2, 1, 'y z'}
@attribute day date "dd/MM/yyyy"
@data
"""
LABELS = ["a", "b c", "d,e", "it's", '"q"', "?", "50%", "{x}", "back\\slash", "new\nline", "é", "1", "NA", ""]


def rows(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_numpy().tolist()


def test_types_weights_and_lines(read):
    year, text = (1731, "object") if pd.__version__.startswith("2.") else (1631, "str")  # as far as it can
    table = read(HEADER + f"1.5,hi,1,03/02/{year},{{0.5}}\n\n% gap\n?,?,?,?\n")
    assert rows(table) == [[1.5, "hi", "1", pd.Timestamp(f"{year}-02-03")], [None] * 4]
    assert table.frame.dtypes.astype(str).tolist() == ["float64", text, "category", "datetime64[us]"]
    assert table.frame["kind"].cat.categories.tolist() == ["2", "1", "y z"]
    assert table.weights.tolist() == [0.5, 1]
    assert table.where(1) == "line 11"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1 a\t'y z' ?", [1, "a", "y z", None]),
        (" 1 ,, a , 2,?, % remark", [1, "a", "2", None]),
        ("'1d','?',2,?", [1, "?", "2", None]),
        (r"""-1E2,"a\tb\101\j\"",2,?""", [-100, 'a\tbAj"', "2", None]),
        ("NaN,'a, % b',2,?", [None, "a, % b", "2", None]),
        ("-Infinity,a,2,?", [-np.inf, "a", "2", None]),
        ("{ 0 ?, 1 NA,2 'y z'}", [None, "NA", "y z", pd.Timestamp("1970")]),
        ("{1 '?'}", [0, "?", "2", pd.Timestamp("1970")]),
        ("{1 'a b'}", [0, "a b", "2", pd.Timestamp("1970")]),
        ("{0 ?, 1 a, 2 'y z', 3 ?} {2}", [None, "a", "y z", None]),
    ],
)
def test_spellings_of_a_row(read, line, expected):
    assert rows(read(HEADER + line)) == [expected]


@pytest.mark.parametrize(
    "line",
    [
        *(
            "1,a,2",
            "1,a,2,?,9,8",
            "one,a,2,?",
            "inf,a,2,?",
            "True,a,2,?",
            "1_0,a,2,?",
            "1,a,3,?",
            "1,a,' 2',?",
        ),
        *("1,a,2,30/02/2001", "1,a,2,now", "1,a,2,?,{w}", "1,},2,?", "{1 a,0 1}", "{4 1}", "{0 1", "{0}"),
        *("1,a,2,?,9", "1,a,2,?,{-1}", "1,a,2,01/02/2001x"),  # Weka lets these three pass
    ],
)
@pytest.mark.parametrize("before", [0, 2])
def test_a_bad_row_is_refused_by_line(read, line, before):
    with pytest.raises(TableError, match=rf"^line {8 + before}\b"):
        read(HEADER + "1,a,2,?\n" * before + line)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("'a test'", "a test", "line 2"),
        ("x REAL", "x float", "line 3"),
        ("x REAL", "x", "line 3"),
        ("'the note'", "x", "line 4.*twice"),
        ("2, 1", "1, 1", "line 5.*twice"),
        ("'y z'}", "'y z'", "line 5"),
        ("dd/MM", "qq/MM", "line 6"),
        ("dd/MM", "dd/dd", "line 6"),  # Weka takes this one
        ("@data", "@dta", "line 7"),
        ("@data", "", "ends before @data"),
    ],
)
def test_a_bad_header_is_refused(read, old, new, message):
    with pytest.raises(TableError, match=message):
        read(HEADER.replace(old, new))


@pytest.mark.parametrize("label", ["a", "'5%'", "'a, b'"])
def test_comments_and_blank_lines_among_rows_keep_the_line_numbers(read, label):
    table = read(HEADER + f"% a, b\n1,{label},2,? % c, {{d}}\n\n% e\n2,{label},1,?,{{3}}\n%\n")
    assert [row[:2] for row in rows(table)] == [[1, label.strip("'")], [2, label.strip("'")]]
    assert (table.lines.tolist(), table.weights.tolist()) == ([9, 12], [1, 3])


@pytest.mark.parametrize("number", ["1.5", "1.5d", "'1.5'"])
def test_sparse_and_dense_rows_in_one_file(read, number):
    table = read(HEADER + f"{{2 1}}\n{{}},{{2}}\n% gap\n3,'a, b',1,?\n{{0 {number},1 c}}\n{{0 ?}}\n")
    expected = [[0, "", "1"], [0, "", "2"], [3, "a, b", "1"], [1.5, "c", "2"], [None, "", "2"]]
    assert [row[:3] for row in rows(table)] == expected
    assert (table.lines.tolist(), table.weights.tolist()) == ([8, 9, 11, 12, 13], [1, 2, 1, 1, 1])


@pytest.mark.parametrize("line", ["{-1 1}", "{4 1}", "{1 a,1 b}", "{x 1}", "{0.0 1}"])
def test_a_bad_index_is_blamed_on_its_own_row(read, line):
    with pytest.raises(TableError, match=r"^line 10: a sparse row's indices"):
        read(HEADER + f"{{3 ?}}\n{{}}\n{line}\n{{0 1}}\n")


def test_no_rows_keeps_the_types(read):
    assert_frame_equal(read(HEADER).frame, read(HEADER + "1,a,2,?").frame[:0])


def test_gzip_line_endings_and_byte_order_mark(read):
    text = HEADER + "1,é,2,?\n"
    for data in (
        gzip.compress(text.encode()),
        text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        "\ufeff" + text,
    ):
        assert rows(read(data)) == [[1, "é", "2", None]]


def test_other_encodings_matter_only_outside_comments(read):
    assert len(read(f"% café\n{HEADER}1,a,2,? % café".encode("cp1252")).frame) == 1
    data = f"{HEADER}1,café,2,?".encode("cp1252")
    with pytest.raises(TableError, match=r"line 8.*encoding="):
        read(data)
    assert rows(read(data, encoding="cp1252"))[0][1] == "café"


def test_a_relational_attribute_is_checked_and_kept_as_text(read):
    header = "@relation r\n@attribute bag relational\n@attribute t real\n@end bag\n@attribute y real\n@data\n"
    assert rows(read(header + r"'1\n2',3")) == [["1\n2", 3]]
    with pytest.raises(TableError, match="line 7"):
        read(header + r"'1\nx',3")


def test_known_kinds_override_declared_ones(read):
    table = read(
        HEADER + "007,2024-03-04,1,?\n{1 ?}", kinds={"X": "nominal", "the note": "date", "kind": "numeric"}
    )
    assert [row[:3] for row in rows(table)] == [["007", pd.Timestamp("2024-03-04"), 1], ["0", None, 2]]


def test_long_integers_can_be_kept(read):
    text = HEADER + "12345678901234567891,a,2,?"
    assert any("`text`" in note for note in read(text).notes)
    assert rows(read(text, text=("x",)))[0][0] == "12345678901234567891"


def test_agrees_with_scipy(read):
    values = np.random.default_rng(0).normal(size=(300, 2)) * [1e-20, 1e20]
    text = "@relation r\n@attribute a real\n@attribute b real\n@data\n" + "".join(
        f"{a},{b}\n" for a, b in values
    )
    assert_frame_equal(
        read(text).frame, pd.DataFrame(scipy_arff.loadarff(io.StringIO(text))[0]), check_exact=True
    )


def written(rng):
    """Return a random file in a random style, with its rows and weights."""
    quote, separator = rng.choice("'\""), rng.choice([",", ", ", " ", "\t", " ,"])
    labels = rng.sample(LABELS, rng.randint(1, 4))
    sparse, weighted = rng.choice([0, 0, 0.5, 1]), rng.choice([0, 0.5])

    def spell(value):
        if not isinstance(value, str):
            return "?" if value is None else repr(value)
        escaped = value.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n")
        return value if value.isalnum() else quote + escaped + quote

    lines = ["@relation r", "@attribute x numeric", f"@attribute c {{{','.join(map(spell, labels))}}}"]
    lines += ["@attribute s string", "@data"]
    data, weights = [], []
    for _ in range(rng.randint(1, 5)):
        row = [
            rng.choice([0, None, rng.gauss(0, 1e3)]),
            rng.choice([*labels, None]),
            rng.choice([*labels, None]),
        ]
        line = separator.join(map(spell, row))
        if rng.random() < sparse:
            pairs = (f"{i} {spell(value)}" for i, value in enumerate(row) if value != (0, labels[0], ())[i])
            line = "{" + separator.join(pairs) + "}"
        weights.append(rng.random() if rng.random() < weighted else 1)
        lines.append(line if weights[-1] == 1 else f"{line}{separator}{{{weights[-1]}}}")
        data.append(row)
    return "\n".join(lines) + "\n", data, weights


def test_round_trip(read):
    for seed in range(150):
        text, data, weights = written(random.Random(seed))
        table = read(text)
        assert (rows(table), table.weights.tolist()) == (data, weights), text


def test_mutated_files_read_the_same_without_pandas_parser(saved, monkeypatch):
    def outcome(path):
        try:
            table = read_table(path)
        except TableError as error:
            return str(error)
        return rows(table), table.weights.tolist(), table.lines.tolist()

    paths = []
    for seed in range(300):
        rng = random.Random(seed)
        text = written(rng)[0]
        at = rng.randrange(text.index("@data") if seed % 5 else 0, len(text))
        noise = rng.choice([*" ,\t\n'\"%{}?\\-e\0\v\xa0", "", "inf", "nan"])
        paths.append(saved(text[:at] + noise + text[at + rng.randrange(2) :], f"{seed}.arff"))
    quick = list(map(outcome, paths))
    monkeypatch.setattr(arff_rows, "_split", lambda *_: [])
    assert quick == list(map(outcome, paths))
    refusals = [result for result in quick if isinstance(result, str)]
    assert 30 < len(refusals) < 270
    assert all(message.isprintable() for message in refusals)
