import gzip
import random

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from idsvmr.base import Option
from idsvmr.io.table import TableError

CLEAN = """town,day,size,price
Köln,2024-01-15,1.5,1200
New York,2024-02-03,,35.25
Oslo,2024-03-28,-0.75,400
Köln,2024-04-09,2.5,80
"""
EXPECTED = pd.DataFrame(
    {
        "town": pd.Categorical(["Köln", "New York", "Oslo", "Köln"]),
        "day": pd.to_datetime(["2024-01-15", "2024-02-03", "2024-03-28", "2024-04-09"]).as_unit("us"),
        "size": [1.5, np.nan, -0.75, 2.5],
        "price": [1200, 35.25, 400, 80],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
UNTIDY = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "grouped digits": GERMAN.replace("1200", "1.200,00"),
    "separator hint": "sep=;\n" + GERMAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "padding": CLEAN.replace(",", " ,  "),
    "padded quotes": CLEAN.replace("Oslo,", ' "Oslo" ,'),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "margin": "," + CLEAN.replace("\n", "\n,"),
    "title": "Sales\n" + CLEAN,
    "padded titles": "Sales,,,\nExported,2024-05-01,,\n,,,\n" + CLEAN,
    "title with commas": "Sales, north, in euros\n\n" + GERMAN,
    "comments": "# made by a, b, c, d, e\n" + CLEAN,
    "gzip": gzip.compress(CLEAN.encode()),
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ("NA", "n/a", "?", "-", "None", "#N/A")
    },
}


@pytest.mark.parametrize("name", UNTIDY)
def test_an_untidy_file_reads_as_the_clean_one(read, name):
    assert_frame_equal(read(UNTIDY[name]).frame, EXPECTED)


@pytest.mark.parametrize(
    ("content", "message", "options"),
    [
        (CLEAN.replace("price\n", "price\n,,m,EUR\n"), "line 2.*skip_row=2.*units", {"skip_row": (2,)}),
        (CLEAN + "Total,,3.25,1715.25\n", "line 6.*totals.*skip_row=6", {"skip_row": (6,)}),
        (CLEAN + ",,3.25,1715.25\n", "line 6.*totals", {"skip_row": (6,)}),
        (CLEAN + "Average,,1.08,428.8\n", "line 6.*averages", {"skip_row": (6,)}),
        (CLEAN.replace("Oslo", "Subtotal,,1.5,1235.25\nOslo"), "line 4.*totals", {"skip_row": (4,)}),
        (CLEAN + "\nSource: us,,,\n", "line 7.*footnote", {"skip_row": (7,)}),
        (CLEAN + "Source: us\n", "line 6 has 1 cell .*skip_row=6", {"skip_row": (6,)}),
        (CLEAN + "a,2024-01-01,1,2,3\n", "line 6 has 5 cells", {"skip_row": (6,)}),
        (CLEAN + "town,day,size,price\n", "line 6 repeats the header", {"skip_row": (6,)}),
        ("a,b,c,d\n" + CLEAN, "line 2.*skip_row=", {"header": 2}),
        (CLEAN.encode("cp1252"), "line 2.*encoding='cp1252'", {"encoding": "cp1252"}),
        (CLEAN.encode("utf-16"), "try encoding='utf-16'", {"encoding": "utf-16"}),
    ],
)
def test_a_doubt_is_named_and_an_option_settles_it(read, content, message, options):
    with pytest.raises(TableError, match=message):
        read(content)
    assert_frame_equal(read(content, **options).frame, EXPECTED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("a,A\n1,2\n", "two columns are named 'A'"),
        ('a,b\n1,"x\n2,y\n', "line 2.*quote"),
        ('a,b\n1,"x\n2,"y"\n', "line 2.*quote"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", "line 2 looks like data"),
        (b"\xd0\xcf\x11\xe0 and so on", "xls"),
        (gzip.compress(CLEAN.encode())[:-12], "gzip"),
    ],
)
def test_a_broken_file_is_refused(read, content, message):
    with pytest.raises(TableError, match=message):
        read(content)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "x"},
        {"decimal": ";"},
        {"separator": "ab"},
        {"date_order": "y"},
        {"header": 9},
        {"text": ("x",)},
    ],
)
def test_a_bad_option_is_named(read, options):
    with pytest.raises(TableError, match=f"`{next(iter(options))}`"):
        read(CLEAN, **options)


def test_a_header_of_values_needs_confirming(read):
    text = "north,2019,2020\nsouth,1,2\n"
    with pytest.raises(TableError, match="header=0"):
        read(text)
    assert read(text, header=0).frame["column2"].tolist() == [2019, 1]
    assert read(text, header=1).frame["2019"].tolist() == [1]


def test_spaces_as_separators_need_confirming(read):
    with pytest.raises(TableError, match="separator='space'"):
        read("a b\n1  2\n")
    assert read("a b\n1  2\n", separator="space").frame.to_dict("list") == {"a": [1], "b": [2]}


def test_one_column(read):
    for text in ("level\n1.5\n2\n", "level\n1,5\n2\n", "A title\n\nlevel\n1.5\n2\n"):
        assert read(text).frame.to_dict("list") == {"level": [1.5, 2]}


@pytest.mark.parametrize(("cells", "expected"), [("1.200,\n", [1.2]), ("1.200,5 \n12,5 €\n", [1200.5, 12.5])])
def test_a_comma_in_one_column_is_decimal_unless_it_trails(read, cells, expected):
    assert read("level\n" + cells).frame["level"].tolist() == expected


@pytest.mark.parametrize(
    "content",
    [
        CLEAN + "Total,,3.25,1715.25\n",
        CLEAN + "town,day,size,price\n",
        "a b\n1 2\n",
        "1,2\n3,4\n",
        "x;y\n1,234;a\n",
        "day,y\n01/02/2024,1\n",
        "zip code,y\n1,1\n2,2\nunsure,3\n",
    ],
)
def test_every_advised_value_works_as_a_keyword(read, content):
    with pytest.raises(TableError) as refusal:
        read(content)
    advised = [part for part in refusal.value.message.parts if getattr(part, "value", None) is not None]
    assert advised
    for option in advised:
        assert type(option.value) in (str, int, bool)
        assert len(read(content, **{option.name: option.value}).frame)


def test_a_note_carries_its_option(read):
    assert Option("numeric") in read("zip,y\n007,1\n").notes[-1].parts


def test_rows_that_only_resemble_totals_are_kept(read):
    assert len(read("quality,x\ngood,1\npoor,2\naverage,7\n").frame) == 3
    assert len(read("x,y\n1,2\n2,4\n3,6\n").frame) == 3
    assert len(read("film,x\nUp,1\nTotal Recall,5\n").frame) == 2
    assert len(read("firm,x\nShell,1\nTotal,5\n", keep_totals=True).frame) == 2


def test_lines_count_titles_blanks_and_line_breaks_in_cells(read):
    table = read('Title\nnote,x\n"two\nlines",1\n\nplain,2\n')
    assert table.frame["note"].tolist() == ["two\nlines", "plain"]
    assert [table.where(0), table.where(1)] == ["line 3", "line 6"]
    assert table.weights.tolist() == [1, 1]
    assert any("title" in note for note in table.notes)


def test_round_trip_from_pandas(read):
    labels = ["a", "b, c", "d;e", 'say "hi"', "x\ty", "two\nlines", "é"]
    for seed in range(60):
        rng = random.Random(seed)
        size = rng.randint(1, 8)
        frame = pd.DataFrame(
            {
                "x": [rng.gauss(0, 1) * 10 ** rng.randint(-20, 20) for _ in range(size)],
                "label": pd.Categorical(rng.choices(labels, k=size)),
                "time": pd.to_datetime([rng.randrange(2**31) for _ in range(size)], unit="s").as_unit("us"),
                "y": [rng.choice([np.nan, rng.random()]) for _ in range(size)],
            }
        )
        frame = frame[rng.sample(list(frame), 4)]
        text = frame.to_csv(
            index=False, sep=rng.choice(",;\t|"), decimal=rng.choice(".,"), na_rep=rng.choice(["", "NA"])
        )
        assert_frame_equal(read(text).frame, frame, check_exact=True, obj=repr(text))


def test_mutated_files_give_a_table_or_one_line(read):
    refusals = []
    for seed in range(300):
        rng = random.Random(seed)
        text = rng.choice([CLEAN, GERMAN])
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice([*',;\t\n"-.e9%( \x1b', ""]) + text[at + rng.choice([0, 1, 30]) :]
        try:
            table = read(text)
        except TableError as error:
            refusals.append(str(error))
        else:
            assert len(table.frame) == len(table.lines) == len(table.weights)
    assert 30 < len(refusals) < 290
    assert all(message.isprintable() for message in refusals)


def test_labels_that_look_the_same_are_one(read):
    column = read("town,x\nSão Paulo,1\nSa\u0303o Paulo,2\nSão\xa0Paulo,3\n,4\n").frame["town"]
    assert (column.cat.categories.tolist(), column.cat.codes.tolist()) == (["São Paulo"], [0, 0, 0, -1])


@pytest.mark.parametrize("text", ['[{"x": 1}]', '{\n  "x": [1]\n}', "<html><table>", '<?xml version="1.0"?>'])
def test_other_formats_are_named(read, text):
    with pytest.raises(TableError, match="JSON, XML or HTML"):
        read(text)


@pytest.mark.parametrize("start", [b"", b"x,y\n1;2\n", b"@relation r\n", b"PK\x03\x04", b"\x1f\x8b"])
def test_random_bytes_are_refused(read, start):
    for seed in range(5):
        with pytest.raises(TableError):
            read(start + random.Random(seed).randbytes(3000))


@pytest.mark.parametrize("place", [0, 1, 1999])
def test_a_stray_word_is_found_anywhere_in_a_long_column(read, place):
    cells = [str(i / 8) for i in range(2000)]
    cells[place] = "broken"
    with pytest.raises(TableError, match=f"line {place + 2}, column 'x': 'broken'"):
        read("x,y\n" + "".join(f"{cell},1\n" for cell in cells))


def test_a_row_of_dashes_under_the_header_is_no_data(read):
    with pytest.raises(TableError, match=r"units.*skip_row=2"):
        read("a,b,c\n-,,-\n1,2,3\n")
    assert len(read("a,b,c\n-,,-\n1,2,3\n-,-,-\n", skip_row=(2,)).frame) == 2
