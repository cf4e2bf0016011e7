import itertools

import pytest

import featureaudit
from featureaudit.errors import InputError
from tests.cli.helpers import cli
from tests.reading.support import read
from tests.reading.test_sources import workbook

WORDS = ["".join(letters).title() for letters in itertools.product("bdkl", "aeio", "mnrs", "aou")]
NAMES = [f"{first} {last}" for first, last in zip(WORDS, reversed(WORDS), strict=True)]
BODIES = {
    "a level recurs": [(name, ["basic", "full"][at % 2]) for at, name in enumerate(NAMES)],
    "an e-mail address": [(name, f"{name.split()[0]}@example.org") for name in NAMES],
    "a code": [(name, f"AB-{1000 + 7 * at}") for at, name in enumerate(NAMES)],
    "a street": [(name, f"{at + 1} {WORDS[at]} Road") for at, name in enumerate(NAMES)],
    "a number": [(name, str(20 + at % 50)) for at, name in enumerate(NAMES)],
}


def text(rows):
    return "".join(",".join(row) + "\n" for row in rows)


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_a_first_row_like_the_others_is_data(saved, body):
    for content in (text(body), workbook(Data=body)):
        assert read(saved(content)).columns["column_1"] == NAMES


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
@pytest.mark.parametrize("header", [("name", "detail"), ("Full Name", "Detail")])
def test_a_header_above_the_same_rows(saved, header, body):
    assert read(saved(text([header, *body]))).columns[header[0]] == NAMES


def test_a_name_may_recur_in_its_column(saved):
    rows = [(str(n), ["spam", "ham"][n % 2], ["Tea", ""][n % 3 > 0]) for n in range(60)]
    assert list(read(saved(text([("n", "spam", "Tea"), *rows]))).columns) == ["n", "spam", "Tea"]


@pytest.mark.parametrize(
    "rows",
    [
        [("Zelda Quux", "Xanadu"), *zip(NAMES, WORDS, strict=True)],
        [("Zelda O'Quux-Smith", "Xanadu"), *zip(NAMES, WORDS, strict=True)],
        [("Zelda Quux", "Xanadu"), *BODIES["a level recurs"]],
        [("Zelda Quux", "Xanadu", "170"), *((*row, "180") for row in BODIES["a number"])],
        [("Zelda Quux",), *zip(NAMES)],
        [("Zelda Quux", "Xanadu"), *zip(NAMES[:29], WORDS, strict=False)] * 4,
    ],
)
def test_redaction_shows_no_first_row_that_may_be_data(saved, tmp_path, rows):
    outputs = [tmp_path / f"audit.{suffix}" for suffix in ("json", "html", "md", "xml")]
    result = featureaudit.audit(saved(text(rows)), redact=True, depth="quick", outputs=outputs)
    assert result.dataset.rows == len(rows)
    for content in (str(result), *(output.read_text("utf-8") for output in outputs)):
        assert "Zelda" not in content and "Xanadu" not in content


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([("name", "plan"), *BODIES["a level recurs"]], {}),
        ([("Full Name", "Age"), *BODIES["a number"]], {}),
        ([("Full Name", "Town"), *zip(NAMES, WORDS, strict=True)], {"header_row": 1}),
        ([("Full Name", "Town"), *zip(NAMES, WORDS, strict=True)], {"group": "Town"}),
    ],
)
def test_redaction_keeps_a_header_that_is_shown_to_be_one(saved, rows, options):
    result = featureaudit.audit(saved(text(rows)), redact=True, depth="quick", **options)
    assert tuple(result.columns["name"]) == rows[0]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("id,y,Rate,,|,Response,Speed,Price,Staff", "id,y,Rate Speed,Rate Price,Rate Staff"),
        ("id,y,z,Rate,|,Response,Response,Speed,Price", "id,y,z,Rate Speed,Rate Price"),
        (",Q1,,Q2,|id,min,max,min,max", "id,Q1 min,Q1 max,Q2 min,Q2 max"),
        ("id,Q1,,Q2,|,min,max,min,max", "id,Q1 min,Q1 max,Q2 min,Q2 max"),
        (",a,a,b,b|,x,y,x,y|id,,,,", "id,a x,a y,b x,b y"),
        ("id,In,,Out,|,2019,2020,2019,2020", "id,In 2019,In 2020,Out 2019,Out 2020"),
        ("Who,,Sums,,|id,y,a,b,c", "id,y,a,b,c"),
        ("Report,,,,|,y,a,a,c", "column_1,y,a,a_2,c"),
        ("id,y,a,b,c|Row,Did you?,How much?,How far?,When?|{1},{2},{3},{4},{5}", "id,y,a,b,c"),
    ],
)
def test_a_header_of_several_rows(saved, header, names):
    body = [[str(n * k % 7 + 1) for k in (1, 2, 3, 4, 5)] for n in range(40)]
    rows = [*(row.split(",") for row in header.split("|")), *body]
    for content in (text(rows), workbook(Data=rows)):
        found = read(saved(content), named=("y",) * ("Response" in header))
        assert (",".join(found.columns), found.table.rows) == (names, 40)


def test_questions_above_answers_in_words(saved):
    rows = [(str(n), ["good", "bad"][n % 2], ["tea", "milk", "rum"][n % 3]) for n in range(40)]
    header = [("id", "q1", "q2"), ("Number", "How are you?", "What do you drink?")]
    assert read(saved(text([*header, *rows]))).columns["id"] == list(range(40))
    assert read(saved(text([header[0], ("none yet", "good", "tea"), *rows]))).table.rows == 41


def test_a_name_as_it_stands_in_the_file(saved, tmp_path):
    path = saved(
        text([("TOTAL VALUE ", " n", "x "), *((f"{n % 2}", f"{n}", "a") for n in range(40))])
    )
    options = {"target": "TOTAL VALUE ", "kinds": {" n": "categorical"}, "exclude": "x "}
    result = featureaudit.audit(path, depth="quick", known={" n": "before"}, **options).audit
    assert [(c.name, c.role, c.kind) for c in result.columns] == [
        ("TOTAL VALUE", "target", "boolean"),
        ("n", "feature", "categorical"),
    ]
    assert result.provenance.settings.reading.exclude == ("x",)


def test_the_options_settle_it(saved):
    rows = [(), ("a", "b"), (), ("1", "2"), ("3", "4")]
    for content in (text(rows), workbook(Data=rows)):
        path = saved(content)
        assert read(path, header_row=4).columns == {"1": [3], "2": [4]}
        assert read(path, no_header=True).columns["column_1"] == ["a", "1", "3"]
        for row in (1, 3, 9):
            with pytest.raises(InputError, match=f"Row {row} .*--header-row"):
                read(path, header_row=row)
    assert read(saved("x,y,z\n" * 3000 + "a;b\n1;2\n"), header_row=3001).columns == {
        "a": [1],
        "b": [2],
    }
    for options in ({"header_row": 0}, {"header_row": 1, "no_header": True}):
        with pytest.raises(InputError, match="--header-row"):
            read(path, **options)


@pytest.mark.parametrize(
    ("flag", "key", "name"),
    [("--no-header", "no_header = true", "column_1"), ("--header-row 2", "header_row = 2", "c")],
)
def test_the_command_line_and_the_config(saved, tmp_path, flag, key, name):
    path, output = saved("a,b\nc,d\ne,f\ng,h\n"), tmp_path / "audit.json"
    cli("report", path, *flag.split(), "-o", output)
    audit = featureaudit.load(output).audit
    assert audit.columns[0].name == name and flag in audit.provenance.command
    config = saved(f'[audits.t]\nsource = "data.csv"\n{key}\n', "featureaudit.toml")
    cli("run", config, "-o", tmp_path / "night.json")
    assert featureaudit.load(tmp_path / "night.json").audit.columns[0].name == name
