import pytest
import zstandard

from featureaudit.errors import InputError
from featureaudit.reading import limits
from featureaudit.reading.text import streams
from tests.reading.support import read

CLEAN = "id,town,size\n1,Oslo,2.5\n2,Lima,4\n3,Pune,1.5\n4,Oslo,8\n"
HEADER, BODY = CLEAN.split("\n", 1)
COLUMNS = {"id": [1, 2, 3, 4], "town": ["Oslo", "Lima", "Pune", "Oslo"], "size": [2.5, 4, 1.5, 8]}

TWINS = {
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "doubled CR": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "BOM": "\ufeff" + CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padding": CLEAN.replace(",", " , "),
    "padded quotes": CLEAN.replace("Oslo", ' "Oslo" '),
    "NUL bytes": CLEAN.replace("Lima", "Lima\0\0") + "\0\0\0",
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators in data": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "trailing separator in header": f"{HEADER},\n{BODY}",
    "leading separators": "".join("," + line for line in CLEAN.splitlines(True)),
    "blank rows": "\n" + CLEAN.replace("\n", "\n \n") + ",,\n",
    "title": "Towns, 2024\n\n" + CLEAN,
    "padded title": "Towns of the world,,\n,,\n" + CLEAN,
    "title over semicolons": "Towns, all\n" + CLEAN.replace(",", ";").replace(".", ","),
    "export details": "Exported,2024-01-31\nBy,Ann\nRows,4\n\n" + CLEAN,
    "comments": "# made by a, b, c\n# units: none\n" + CLEAN.replace("3,P", "# a, b, c, d\n3,P"),
    "NumPy header": "# " + CLEAN,
    "NumPy header with spaces": "# " + CLEAN.replace(",", " "),
    "NumPy header under a comment": "# made by me\n# on a rainy Sunday\n# "
    + CLEAN.replace(",", " "),
    "comment mark as a field": "#\t" + CLEAN.replace(",", "\t"),
    "NumPy footer": "# " + CLEAN.replace(",", " ") + "# the end\n",
    "a logger's line": "TOA5,station,model,serial,os\n" + CLEAN,
    "MATLAB header": "% " + CLEAN.replace(",", " "),
    "spaces, then a tab": "id town size\n1 Oslo\t2.5\n2  Lima\t\t4\n3 Pune 1.5\n4 Oslo\t8\n",
    "questions and import keys": f"{HEADER}\nNumber,Where?,How large?\n{{a}},{{b}},{{c}}\n{BODY}",
    "table below": CLEAN + "\nland,people\nPeru,34\nChad,19\n",
    "wider table below": CLEAN + ",,\nLands\nland,people,area,rank\nPeru,34,1.2,1\n",
    "table of the same shape below": CLEAN + "\nrank,land,area\n1,Peru,1.2\n2,Chad,1.3\n",
    "legend below": CLEAN + "\ncode,meaning\nA,Arctic\nB,Baltic\n",
    "group names": "Place,,Measures\n" + CLEAN,
    "units": f"{HEADER}\n,,[km]\n{BODY}",
    "one unit": f"{HEADER}\n,,km\n{BODY}",
    "ruled line": f"{HEADER}\n--,----,----\n{BODY}",
    "total": CLEAN + "Total,,16\n",
    "footer": CLEAN + "\nSource: a survey\n(4 rows affected)\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "repeated header": CLEAN.replace("3,P", f"{HEADER}\n3,P"),
    "DOS end of file": CLEAN + "\x1a",
}


@pytest.mark.parametrize("text", TWINS.values(), ids=TWINS)
def test_twins_of_a_clean_file(saved, text):
    assert read(saved(text)).columns == COLUMNS


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("1,a\n2,b\n3,c\n", {"column_1": [1, 2, 3], "column_2": ["a", "b", "c"]}),
        ("land,2019,2020\nPeru,5,7\n", {"land": ["Peru"], "2019": [5], "2020": [7]}),
        ("0,1,2\n5,3,8\n", {"0": [5], "1": [3], "2": [8]}),
        (",a\n0,x\n1,y\n", {"column_1": [0, 1], "a": ["x", "y"]}),
        ("a,,c\nx,y,z\nu,v,w\n", {"a": ["x", "u"], "column_2": ["y", "v"], "c": ["z", "w"]}),
        ("a,a,a_2\n1,2,3\n", {"a": [1], "a_3": [2], "a_2": [3]}),
        ("*,^a.*$\n1,2\n", {"*": [1], "^a.*$": [2]}),
        ("#,name\n1,x\n", {"#": [1], "name": ["x"]}),
        ('"a\nb",c\n1,2\n', {"a\nb": [1], "c": [2]}),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', {"column_1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
        ("a,b,c\n1,2\n3,4,5\n6\n", {"a": [1, 3, 6], "b": [2, 4, None], "c": [None, 5, None]}),
        ("a,b\n1,x;y\n2,z;w\n", {"a": [1, 2], "b": ["x;y", "z;w"]}),
        ("x\n1,5\n2,25\n", {"x": [1.5, 2.25]}),
        ('x\n1\n""\nNA\n\n2\n', {"x": [1, None, None, 2]}),
        ("note\nHi, you\nBye\nSo long\n", {"note": ["Hi, you", "Bye", "So long"]}),
        ("full name\nAnn Lee\nBo Li\n", {"full name": ["Ann Lee", "Bo Li"]}),
        ("firm,n\nShell,5\nEni,4\nTotal,7\n", {"firm": ["Shell", "Eni", "Total"], "n": [5, 4, 7]}),
        ("firm,n\nShell,5\nEni,4\nTotal,9\n", {"firm": ["Shell", "Eni"], "n": [5, 4]}),
        ("who,n\nAnn Lee,5\nBo Li,\n", {"who": ["Ann Lee", "Bo Li"], "n": [5, None]}),
        ("order,n\n#1,5\n#2,\n", {"order": ["#1", "#2"], "n": [5, None]}),
        ('a,b\n3",1\n"x,\ny",2\n5",3\n', {"a": ['3"', "x,\ny", '5"'], "b": [1, 2, 3]}),
        ('a,b\n"open,1\n"x",2\n', {"a": ['"open', "x"], "b": [1, 2]}),
        ('a,b\n"say "hi", then",1\n', {"a": ['say "hi", then'], "b": [1]}),
        (
            'a,b,c\n"x,1,2\ny,3,4\n5",5,6\n',
            {"a": ['"x', "y", '5"'], "b": [1, 3, 5], "c": [2, 4, 6]},
        ),
        ('a,b,c\n1,"x, y\nz, w",2\n', {"a": [1], "b": ["x, y\nz, w"], "c": [2]}),
        ("x,x\n1,2\n5,7\n", {"x": [1, 5], "x_2": [2, 7]}),
        ("land,2024-01-01\nPeru,5\n", {"land": ["Peru"], "2024-01-01": [5]}),
        ("gene,5\na,0.5\nb,0.1\nc,0.3\n", {"gene": ["a", "b", "c"], "5": [0.5, 0.1, 0.3]}),
        ("a,b\n1,x\n2,y\n\nc,d\n5,6\n", {"a": [1, 2], "b": ["x", "y"]}),
        ("a,b\nv,1\nw,1\nx,1\n\ny,no\nz,3\n", {"a": [*"vwxyz"], "b": [*"111", "no", "3"]}),
        ("a,b\n1,1\n2,1\n\na,b\n3,3\n", {"a": [1, 2, 3], "b": [1, 1, 3]}),
        ("# who n\n1 Al 5\n2 Bo 7\n", {"#": [1, 2], "who": ["Al", "Bo"], "n": [5, 7]}),
        (
            '0  3.5\t"a b"\n1  2.5\t"c"\n',
            {"column_1": [0, 1], "column_2": [3.5, 2.5], "column_3": ["a b", "c"]},
        ),
        ("full name\tn\nAl Li\t5\nBo Wu\t7\n", {"full name": ["Al Li", "Bo Wu"], "n": [5, 7]}),
        ("a,b\nx^2,1\n", {"a": ["x^2"], "b": [1]}),
        ('a,b\n"Big" Joe,1\n', {"a": ['"Big" Joe'], "b": [1]}),
        ('a,b\n"x \\"y\\", z",1\n', {"a": ['x "y", z'], "b": [1]}),
        ('a,b\n="007",1\n', {"a": ["007"], "b": [1]}),
    ],
)
def test_layouts(saved, text, columns):
    assert read(saved(text)).columns == columns


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1252", "Málaga, São João y Köln €"),
        ("cp1252", "café"),
        ("cp1252", "£5 each"),
        ("cp1252", "à"),
        ("cp1252", "½ × 3° µg/m³ ÄÖÜ ÉÈ"),
        ("latin-1", "Renée, Zoë, André, JosÃ© and Ã\x81lvaro Núñez"),
        ("cp1251", "Москва"),
        ("gb18030", "北京市 上海市"),
        ("cp949", "서울특별시 부산"),
        ("utf-16", "東京都"),
        ("utf-16", "Málaga"),
        ("utf-16-le", "Málaga"),
        ("utf-16-be", "Málaga"),
        ("utf-32", "Málaga"),
        ("cp1251", "Москва и Нижний Новгород"),
        ("cp932", "東京都のお客様です"),
    ],
)
def test_encodings(saved, encoding, word):
    found = read(saved(f'id,town\n1,"{word}"\n2,Oslo\n'.encode(encoding)))
    assert found.columns["town"] == [word, "Oslo"]


def test_an_accent_far_down_the_file(saved):
    text = "id,town\n" + "1,Oslo\n" * 200_000 + "2,Málaga\n"
    assert read(saved(text.encode("cp1252"))).columns["town"][-1] == "Málaga"


def test_a_table_far_below_is_not_read(saved, monkeypatch):
    monkeypatch.setattr(limits, "PARTITION_ROWS", 100)
    path = saved("n,x\n" + "".join(f"{n},5\n" for n in range(300)) + "\nk,v,w\n" + "a,1,2\n" * 300)
    for piece in (64, 333, 1 << 20):
        monkeypatch.setattr(streams, "PIECE", piece)
        found = read(path)
        assert found.columns["n"] == list(range(300)) and "1 table further down" in found.notes
    assert list(read(path, header_row=303).columns) == ["k", "v", "w"]


def test_rows_that_are_all_short_are_refused_unless_the_header_is_given(saved):
    path = saved("a,b,c\n1,2\n3,4\n")
    with pytest.raises(InputError, match=r"fewer fields.*--header-row"):
        read(path)
    assert read(path, header_row=1).columns == {"a": [1, 3], "b": [2, 4], "c": [None, None]}


def test_partitions_of_long_rows_are_bounded_in_bytes(saved, monkeypatch):
    monkeypatch.setattr(limits, "PARTITION_BYTES", 50_000)
    monkeypatch.setattr(streams, "PIECE", 5_000)
    table = read(saved("n,text\n" + f"1,{'x' * 1_000}\n" * 500)).table
    assert table.rows == 500 and max(part.rows for part in table.partitions) <= 100


def test_zstd_with_a_long_window(saved):
    long = zstandard.ZstdCompressionParameters(window_log=28)
    packer = zstandard.ZstdCompressor(compression_params=long).compressobj()
    assert read(saved(packer.compress(CLEAN.encode()) + packer.flush())).columns == COLUMNS


def test_overrides(saved):
    path = saved("a:b\n1:Łódź\n".encode("cp1250"))
    assert read(path, encoding="cp1250", separator=":").columns == {"a": [1], "b": ["Łódź"]}


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "no rows"),
        ("\n \n", {}, "no rows"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n,\n", {}, "no rows"),
        ('Title\n\na,b\n1,"x\ny"\n2,z,9\n3,w\n', {}, "Line 6 .* 3 fields"),
        ("a,b\n1,5,x\n2,5,y\n", {}, "Line 2 .* 3 fields"),
        ('"a","b"\n"1","2"\n"3","4', {}, "line 3.*truncated"),
        ("a,b,c\n1,2,3\n4,5", {}, "Line 3 .*truncated"),
        ("a\né\nü\n".encode() + b"\xe9\n", {}, "Line 4 .*--encoding"),
        (b"a\n\xe9\n", {"encoding": "utf-8"}, "Line 2 .*--encoding"),
        ("a\n1\n", {"encoding": "zip"}, "not an encoding"),
        ("a\n1\n", {"separator": "::"}, "--separator"),
        ("a\n1\n", {"sheet": "x"}, "--sheet"),
        ("a\n1\n", {"table": "x"}, "--table"),
        ('"a,b,c"\n"1,x,2"\n', {}, "one quoted field"),
        ("%PDF-1.7\n", {}, "PDF"),
        ("<!DOCTYPE html>\n<html>", {}, "HTML"),
        (bytes(range(256)) * 4, {}, "binary"),
    ],
)
def test_refusals_name_the_cause(saved, any_partitioning, content, options, message):
    with pytest.raises(InputError, match=message):
        read(saved(content), **options)


def test_a_row_of_units_may_hold_dashes(saved):
    found = read(saved(b"city,price,visits\n,$,-\nRome,1.5,2\nOslo,2.5,3\nBern,3.5,4\n"))
    assert found.columns["price"] == [1.5, 2.5, 3.5]
