import json
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, strategies

import vise_kg
from tests.sed.samples import stripes
from vise_kg import sed
from vise_kg.errors import ViseError
from vise_kg.kg.store import Store
from vise_kg.sed.posts.classes import ClassNames
from vise_kg.sed.posts.joining import join_files
from vise_kg.sed.posts.loading import load_collection
from vise_kg.sed.posts.post import Post

XML = """<?xml version="1.0" encoding="UTF-8"?>
<photos>
  <photo id="1_7" photo_url="https://example.org/1.jpg" username="ada" dateTaken="2013-05-27 21:05:00">
    <title>Derby &amp; "dusk"</title> <description/>
    <tags><tag>live</tag><tag>größe</tag></tags>
    <location latitude="41.8875" longitude="12.4833"/>
  </photo>
  <photo id="2_8" dateTaken="0000-00-00 00:00:00"/>
</photos>"""
DERBY = Post(
    "007", "Derby, at dusk", tags=("goal", "live music"), taken="2013-05-27T21:05:00", latitude=41.5, longitude=-3.25
)


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def read(name, text, **options):
    return join_files([write(name, text)], ClassNames(), **options)


def test_seds_files_are_joined_by_id():
    files = [
        write("posts.xml", XML),
        write("tags.csv", 'document_id\ttag\n1_7\tgoal\n2_8\t"odd\n2_8\tnull\n'),
        write("more.csv", 'document_id\turl_page\ttitle\n2_8\thttps://example.org/2\t"Stray quote\n'),
        write("labels.txt", "1_7 sports\n2_8 no_event\n"),
    ]
    Path("photos").mkdir()
    stripes(0, 0).save("photos/1_7.jpg")
    assert sed.import_posts(files, "sed", photos="photos")["tags"] == 5
    assert load_collection("sed").posts == [
        Post(
            "1_7",
            title='Derby & "dusk"',
            tags=("goal", "größe", "live"),
            user="ada",
            taken="2013-05-27T21:05:00",
            latitude=41.8875,
            longitude=12.4833,
            photo=str(Path("photos/1_7.jpg").absolute()),
            photo_url="https://example.org/1.jpg",
            label="sports",
        ),
        Post("2_8", '"Stray quote', tags=('"odd', "null"), user="8", url="https://example.org/2", label="non_event"),
    ]


@pytest.mark.parametrize("cell", ["live\nmusic", "live\r\n\r\nmusic\n"])
def test_seds_file_may_come_back_from_a_spreadsheet_with_a_line_break_in_a_cell(cell):
    text = f'document_id\ttag\n1_7\t"{cell}"\n2_8\t"""odd"\n'
    assert read("tags.csv", text) == [Post("1_7", tags=("live music",)), Post("2_8", tags=('"odd',))]
    with pytest.raises(ViseError, match="bad quoting"):
        read("tags.csv", text + '3_9\t"stray\n')


@pytest.mark.parametrize(
    "text",
    [
        'id,title,tags,taken,latitude,longitude\n007,"Derby, at dusk","goal, live music",2013-05-27 21:05,41.5,-3.25\n',
        "Export\n\nPost ID;Caption;Hashtags;Date;Lat;Lng\n"
        "007;Derby, at dusk;#goal|#live music;27.05.2013 21:05;41,5;−3,25\n",
        "id\ttitle\ttags\ttime\tlat\tlon\n"
        "007\tDerby, at dusk\t['live music', 'goal']\t5/27/2013 9:05 PM\t41.5\t-3.25\n",
        '{"id": "007", "text": "Derby, at dusk", "tags": ["goal", "live music"], "date": "2013-05-27T21:05", '
        '"lat": 41.5, "lon": -3.25, "label": null}\n',
    ],
)
def test_tables_as_people_save_them(text):
    assert read("posts.csv", text) == [DERBY]


def test_a_workbook():
    book = openpyxl.Workbook()
    book.active.append(["ID", "Title", "Tags", "Date taken", "Latitude", "Longitude"])
    book.active.append(["007", "Derby, at dusk", "goal; live music", datetime(2013, 5, 27, 21, 5), 41.5, -3.25])
    book.active.append([8.0, None, 2013, None, 0, 0])
    book.save("posts.xlsx")
    assert join_files([Path("posts.xlsx")], ClassNames()) == [DERBY, Post("8", tags=("2013",))]


def test_an_id_that_pandas_wrote_as_a_decimal_and_a_no_break_space():
    assert read("a.csv", "id,title\n12.0,at\xa0dusk\n") == [Post("12", "at dusk")]


def test_spaces_part_tags_only_where_nothing_else_does():
    assert read("a.csv", "id,tags\n1,#a #b\n2,c d\n") == [Post("1", tags=("a", "b")), Post("2", tags=("c", "d"))]


def test_the_order_of_day_and_month_comes_from_the_column_or_the_option():
    assert read("a.csv", "id,date\n1,01/02/2024\n2,13/02/2024\n")[0].taken == "2024-02-01T00:00:00"
    assert read("a.csv", "id,date\n1,01/02/2024\n", order="mdy")[0].taken == "2024-01-02T00:00:00"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "id,label\n1,concert\n1,sports\n", "line 3: Post 1 has the label 'sports' here and 'concert' before"),
        ("a.csv", "id,date\n1,01/02/2024\n", "line 2.*--date-order"),
        ("a.csv", "id,date\n1,soon\n", "line 2: 'soon' is not a date"),
        ("a.csv", "id,lat,lon\n1,91,0\n", "'91' is not a latitude"),
        ("a.csv", "id,lat,lon\n1,45,\n", "only one of latitude and longitude"),
        ("a.csv", "id,title\n,Lost\n", "line 2: The row has no ID"),
        ("a.csv", "id,title\n4.43E+17,Rounded\n", "rounded the ID"),
        ("a.csv", "id,title\n1,Derby\nTotal,1\n", "row of totals"),
        ("a.csv", "title,label\nDerby,sports\n", "no header row"),
        ("a.csv", "id,title\n", "holds no posts"),
        ("a.csv", "id,tags\n1," + " ".join(map(str, range(1001))), "limit of 1,000 tags"),
        ("a.jsonl", '{"id": 1, "label": ["a", "b"]}', "single text or number"),
        ("a.xml", "<photos><photo id='1'>", "not well-formed"),
        ("a.xml", "<a>" * 100, "nest deeper"),
        ("a.xml", '<!DOCTYPE p [<!ENTITY e "x">]><photos/>', "declares entities"),
    ],
    ids=range(15),
)
def test_bad_input_is_named_and_nothing_is_stored(cli, name, text, message):
    with pytest.raises(ViseError, match=f"{name}.*{message}"):
        sed.import_posts(write(name, text), "bad")
    assert not Path("vise-kg.store").exists()


def test_importing_again_changes_nothing_and_later_files_add_up():
    sed.import_posts(write("posts.xml", XML), "sed")
    generation = Store().generation()
    assert sed.import_posts("posts.xml", "sed").items() >= {"added": 0, "changed": 0}.items()
    assert Store().generation() == generation
    summary = sed.import_posts(write("labels.csv", "id,label\n1_7,Sports\n3_9,other\n"), "sed")
    assert (summary["posts"], summary["added"], summary["changed"]) == (3, 1, 1)
    assert load_collection("sed").posts[0].tags == ("größe", "live")
    assert sed.import_posts("labels.csv", "sed", replace=True)["tags"] == 0


def test_one_query_finds_any_sport_in_may_inside_a_box():
    rows = ["a,tennis,2013-05-02,48,11", "b,sports,2013-05-30,48,11", "c,concert,2013-05-02,48,11"]
    rows += ["d,tennis,2013-06-02,48,11", "e,tennis,2013-05-02,10,11"]
    sed.import_posts(write("a.csv", "\n".join(["id,label,date,lat,lon", *rows])), "mine")
    found = vise_kg.query("""SELECT DISTINCT ?id WHERE {
        ?type rdfs:subClassOf* wd:Q349 . ?label oa:hasBody ?type ; oa:hasTarget ?post .
        ?post schema:identifier ?id ; schema:dateCreated ?time ; geo:lat ?lat ; geo:long ?long .
        FILTER (MONTH(?time) = 5 && ?lat > 47 && ?lat < 49 && ?long > 10 && ?long < 12) } ORDER BY ?id""")
    assert list(found["id"]) == ["a", "b"]


def test_own_classes_match_types_by_name_or_stay_their_own(store, cli):
    write("a.csv", "id,class\n1,Soccer\n2,soccer\n3,Bake sale\n4,Spam\n")
    summary = cli(
        "sed", "import", "a.csv", "--name", "a", "--ontology", "small", "--non-event", "spam", "--format", "json"
    )
    assert [tuple(row.values()) for row in summary.json["classes"]] == [
        ("Bake sale", 1, None),
        ("Soccer", 2, "http://www.wikidata.org/entity/Q2736"),
        ("non_event", 1, None),
    ]


def test_any_text_comes_back_from_the_store_as_text(tmp_path):
    title = '"} ; DROP ALL #\\ <a>\nsecond line'
    write(
        "a.jsonl", '{"id": "a b/%<>", "title": "\\"} ; DROP ALL #\\\\ <a>\\nsecond\\u0000line", "image": "ü %41#.jpg"}'
    )
    sed.import_posts("a.jsonl", "a")
    assert load_collection("a").posts == [Post("a b/%<>", title, photo=str(tmp_path / "ü %41#.jpg"))]


def test_tags_that_look_like_turtle_stay_tags():
    tags = ('a" . <x> <y> "z', "back\\slash", "🎸")
    sed.import_posts(write("a.jsonl", json.dumps({"id": "1", "tags": tags})), "a")
    assert load_collection("a").posts == [Post("1", tags=tags)]


@given(strategies.permutations(["1\ta", "1\tb", "2\ta", "2\tc", "1\ta"]))
def test_the_order_of_rows_does_not_matter(tmp_path_factory, rows):
    posts = read(tmp_path_factory.getbasetemp() / "tags.csv", "\n".join(["id\ttag", *rows]))
    assert set(posts) == {Post("1", tags=("a", "b")), Post("2", tags=("a", "c"))}


def test_importing_needs_neither_pandas_nor_torch():
    write("a.csv", "id,label\n1,concert\n")
    code = "import sys, vise_kg; vise_kg.sed.import_posts('a.csv', 'a'); print({'pandas', 'torch'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_development_set_has_the_papers_counts(shared):
    sed.import_posts(shared / "data/sed2013/sed2013_task2_dataset_train_gs.csv", "sed")
    counts = vise_kg.query("SELECT ?c (COUNT(*) AS ?n) WHERE { ?label vk:className ?c } GROUP BY ?c ORDER BY ?c")
    assert list(counts["n"]) == [2435, 118, 272, 36, 24121, 199, 159, 225, 189]


def test_a_mistyped_class_of_no_event_is_reported(cli):
    write("a.csv", "id,label\n1,concert\n2,nothing\n")
    assert "Did you mean 'nothing'" in cli("sed", "import", "a.csv", "--name", "a", "--non-event", "nothin").err
    assert "--non-event" not in cli("sed", "import", "a.csv", "--name", "b", "--non-event", "Nothing").err
