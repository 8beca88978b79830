import pytest
from hypothesis import given
from hypothesis import strategies as st

from vise_kg.archive import markup
from vise_kg.archive.merging import Keywords, with_keywords, without_keywords
from vise_kg.archive.xmp import EMPTY, FLAT, PATHS, TERMS, Packet, one_line

RDF = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'
LR = 'xmlns:lr="http://ns.adobe.com/lightroom/1.0/"'
FLOOD = Keywords(["flood"], ["vise-kg|flood"], {"http://www.wikidata.org/entity/Q8068": "flood"})


def packet(body, attributes=""):
    return f'<rdf:RDF {RDF}><rdf:Description rdf:about="" {DC} {LR}{attributes}>{body}</rdf:Description></rdf:RDF>'


def bag(name, *values):
    return f"<{name}><rdf:Bag>{''.join(f'<rdf:li>{value}</rdf:li>' for value in values)}</rdf:Bag></{name}>"


SIDECARS = [
    EMPTY.decode(),
    f"<rdf:RDF {RDF}/>",
    packet("<!-- a > b --><dc:subject><rdf:Bag/></dc:subject>", ' dc:format="a>b/>"'),
    packet(bag("dc:subject", "Anna", "flood", "Köln")),
    packet(bag("dc:subject", "Anna") + bag("lr:hierarchicalSubject", "People|Anna")).replace("><", ">\r\n\t<"),
    packet(bag("dc:subject", "<![CDATA[a & b]]>")).replace("rdf:", "r:").replace("xmlns:rdf", "xmlns:r"),
    f"\ufeff<?xpacket begin='\ufeff' id='W5M0'?>\n{packet('')}\n   \n<?xpacket end='w'?>",
]
words = st.lists(st.text().map(one_line).filter(bool), min_size=1, max_size=4, unique=True)
any_keywords = st.builds(Keywords, words, words, st.dictionaries(st.just("urn:x&y"), st.just("<name>")))


def merge(sidecar, keywords, embedded=None):
    return with_keywords(sidecar, keywords, lambda: embedded or Keywords())


@given(st.sampled_from(SIDECARS), st.lists(any_keywords, min_size=1, max_size=3))
def test_any_merges_keep_the_own_keywords_and_undo_to_the_same_bytes(text, rounds):
    original = current = Packet(text.encode())
    for keywords in rounds:
        current = merge(current, keywords)
        assert set(current.values(FLAT)) == {*original.values(FLAT), *keywords.flat}
        assert current.values(TERMS) == list(keywords.terms)
        assert merge(current, keywords).data == current.data
    assert without_keywords(current).data == original.data


def test_a_new_list_of_paths_does_not_hide_flat_keywords():
    merged = merge(Packet(packet(bag("dc:subject", "Anna")).encode()), FLOOD)
    assert merged.values(PATHS) == ["Anna", "vise-kg|flood"]


def test_a_new_sidecar_does_not_hide_the_keywords_in_the_photo():
    merged = merge(Packet(EMPTY), FLOOD, Keywords(["Anna"], ["People|Anna"]))
    assert (merged.values(FLAT), merged.values(PATHS)) == (["Anna", "flood"], ["People|Anna", "vise-kg|flood"])


def test_undo_keeps_copies_once_the_user_has_added_to_their_list():
    merged = merge(Packet(packet(bag("dc:subject", "Anna")).encode()), FLOOD).adding(PATHS, ["Places|Ahr"], {})
    assert without_keywords(merged).values(PATHS) == ["Anna", "Places|Ahr"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not XML"),
        (b"<html/>", "not XMP"),
        (packet("").encode("utf-16"), "UTF-8"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "DOCTYPE"),
        (b"<a>" * 5000, "nested"),
        (packet("<dc:subject>Anna</dc:subject>").encode(), "not a list"),
    ],
)
def test_what_cannot_be_understood_is_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        merge(Packet(data), FLOOD)


def test_a_sidecar_may_have_many_elements_but_not_past_the_limit(monkeypatch):
    monkeypatch.setattr(markup, "MAX_ELEMENTS", 100)
    assert len(markup.parse(b"<a>" + b"\n <b/>" * 99 + b"</a>").children) == 99
    with pytest.raises(ValueError, match="limit of 100 elements"):
        markup.parse(b"<a>" + b"<b/>" * 100 + b"</a>")
