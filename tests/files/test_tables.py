import unicodedata
from pathlib import Path

import pytest

from vise_kg.errors import ViseError
from vise_kg.files.tables import read_table
from vise_kg.files.text import read_text
from vise_kg.images.labelled import Photo, read_photos
from vise_kg.sed.posts.classes import ClassNames
from vise_kg.sed.posts.joining import join_files
from vise_kg.sed.posts.post import Post


def saved(name, text):
    Path(name).write_bytes(text.encode())
    return Path(name)


def rows(name, text):
    return list(read_table(saved(name, text), {"id": ()}, ["id"]))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "```csv\nid,n\n1,a\n2,b\n```\n"),
        ("a.tsv", "id\tn\r\n1\ta\r\n~~~\r\n\r\n  ``` tsv\r\nid\tn\r\n2\tb\r\n````"),
        ("a.txt", "| id | n |\n|:---|--:|\n| 1 | a |\n| 2 | b |\n"),
        ("a.csv", "\ufeffid,n\n1,a\n\ufeffid,n\n2,b\n"),
        ("a.jsonl", '```json\n{"id": "1", "n": "a"}\n\ufeff{"id": "2", "n": "b"}\n```\n'),
        ("a.txt", '\n```\n{"id": "1", "n": "a", "m": NaN}\n{"id": "2", "n": "b"}\n```'),
    ],
)
def test_markdown_and_the_seams_of_joined_files_are_no_rows(name, text):
    assert [cells for _, cells in rows(name, text)] == [{"id": "1", "n": "a"}, {"id": "2", "n": "b"}]


def test_what_only_looks_like_markdown_stays_text_and_lines_keep_their_numbers():
    assert rows("a.csv", '```\nid,n\n1,"Code:\n```\n"\n2,```\n-,---\n```') == [
        (5, {"id": "1", "n": "Code:\n```"}),
        (6, {"id": "2", "n": "```"}),
        (7, {"id": "-", "n": "---"}),
    ]
    assert rows("a.jsonl", '```\n{"id": "NaN"}') == [(2, {"id": "NaN"})]


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "is empty"), ("```\n\n```", "is empty"), ('```\n[\n{"id": 1}]', "JSON array"), ('{"id": NaN,}', "line 1")],
)
def test_a_table_that_cannot_be_read_names_the_cause(text, message):
    with pytest.raises(ViseError, match=message):
        rows("a.jsonl", text)


def test_lists_and_documents_lose_their_fence():
    assert read_photos(saved("a.lst", "```\nflood/1.jpg 0\n```\n")) == [Photo(Path("flood/1.jpg"), ("flood",))]
    assert join_files([saved("run.txt", "```text\n1_7 concert\n```")], ClassNames()) == [Post("1_7", label="concert")]
    assert read_text(saved("a.toml", "```toml\r\nseed = 1\r\n```\r\n")) == "\nseed = 1"
    assert read_text(saved("a.toml", "note = '''\n```\n'''")) == "note = '''\n```\n'''"


def test_accents_as_macos_writes_them_make_no_other_class_and_change_no_path():
    apart = unicodedata.normalize("NFD", "fête")
    assert read_photos(saved("a.csv", f"image,label\n{apart}.jpg,{apart}")) == [Photo(Path(f"{apart}.jpg"), ("fête",))]
    posts = saved("b.csv", f"id,title,tags,label\n1,{apart},{apart} fête,{apart}")
    assert join_files([posts], ClassNames()) == [Post("1", "fête", tags=("fête",), label="fête")]
