from pathlib import Path

import pytest

from vise_kg.errors import ViseError
from vise_kg.sources.classes import read_classes


def read(text):
    Path("classes.csv").write_text(text, encoding="utf-8")
    return [(entry.name, entry.id) for entry in read_classes("classes.csv")]


def test_ids_may_be_written_in_several_ways():
    table = "Class Name;QID\nsoccer;https://www.wikidata.org/wiki/Q2736\nwar;wd:Q198 / q178561\nAll Else;\nsoccer;Q2736"
    assert read(table) == [("soccer", "Q2736"), ("war", "Q198/Q178561"), ("All Else", "all-else")]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("soccer,2736", "line 2: '2736' is not a Wikidata ID"),
        (",Q1", "line 2: the class has no name"),
        ("a,Q1\na,Q2", "line 3: 'a' is listed again"),
        ("", "lists no classes"),
    ],
)
def test_a_bad_table_is_explained(rows, message):
    with pytest.raises(ViseError, match=message):
        read(f"class,wikidata_id\n{rows}")


def test_bundled_tables_go_by_name():
    assert len(read_classes("wider")) == 61
    with pytest.raises(ViseError, match="Did you mean 'soceid'"):
        read_classes("socied")


def test_an_accent_may_be_one_character_or_two():
    assert read("class,wikidata_id\nfe\u0302te,\nf\u00eate,") == [("f\u00eate", "f\u00eate")]
