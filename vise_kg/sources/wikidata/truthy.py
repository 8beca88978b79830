"""Wikidata's truthy dump, in N-Triples."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from vise_kg.sources.dumps.files import DumpFile
from vise_kg.sources.dumps.statements import REST, SUBJECT, in_languages, literal, statements_with
from vise_kg.sources.wikidata.facts import (
    CATEGORY,
    ENGLISH_WIKIPEDIA,
    LINKS,
    PREDICATES,
    TEXTS,
    TITLE,
    article_title,
    item_id,
)

_PROPERTY = pl.col("property")


def parse_truthy(dump: DumpFile, blocks: Iterable[bytes], languages: Sequence[str]) -> Iterator[pl.DataFrame]:
    """The facts of each block."""
    return (_facts(table, languages).collect() for table in statements_with(PREDICATES, dump, blocks))


def _facts(table: pl.LazyFrame, languages: Sequence[str]) -> pl.LazyFrame:
    table = table.with_columns(language=pl.lit(None, pl.String))
    texts = table.filter(_PROPERTY.is_in(TEXTS)).with_columns(language=in_languages(REST, languages))
    articles = table.filter(_PROPERTY == TITLE, SUBJECT.str.starts_with(f"<{ENGLISH_WIKIPEDIA}"))
    title = SUBJECT.str.strip_chars("<>").map_elements(article_title, return_dtype=pl.String)
    return pl.concat(
        rows.select(item_id(subject).alias("subject"), "property", value.alias("value"), "language")
        for rows, subject, value in (
            (table.filter(_PROPERTY.is_in(LINKS)), SUBJECT, item_id(REST)),
            (texts.drop_nulls("language"), SUBJECT, literal(REST)),
            (table.filter(_PROPERTY == CATEGORY, REST.str.starts_with('"')), SUBJECT, literal(REST)),
            (articles, REST, title),
        )
    ).drop_nulls(["subject", "value"])
