"""N-Triples and N-Quads as tables, a block at a time.

Strict parsers stop at EventKG's unencoded IRIs and stray backslashes, and its early versions use
Turtle's prefixes. Since every dialect has one statement a line, lines are only cut into terms here,
and callers decode the few that they keep.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from vise_kg.sources.dumps.files import DumpFile

_NAME = r"(?:<[^ \t]*>|[A-Za-z_][A-Za-z0-9_-]*:[^ \t]*)"
# The replacement character marks bytes that were not UTF-8.
_OBJECT = rf'(?:{_NAME}|<.*>|"[^\uFFFD]*"(?:@[A-Za-z0-9-]+|\^\^{_NAME})?)'
_STATEMENT = rf"^{_NAME} {_NAME} {_OBJECT}(?: {_NAME})? \.$"
_PREFIX = re.compile(r"@prefix\s+([\w-]*:)\s*<([^>]*)>")
_ESCAPE = re.compile(r"""(?:\\u[0-9A-Fa-f]{4})+|\\U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4}|\\[tbnrf"'\\]""")

SUBJECT, PREDICATE, REST = pl.col("subject"), pl.col("predicate"), pl.col("rest")


def statements(dump: DumpFile, blocks: Iterable[bytes]) -> Iterator[pl.LazyFrame]:
    """Yield each block's statements as `subject`, `predicate` and `rest` (object, graph and dot).

    Prefixed names come back as `<IRI>`. Bad lines are counted on `dump` and left out.
    """
    prefixes: dict[str, str] = {}
    for block in blocks:
        if not block.endswith(b"\n") and block.strip() and not block.rstrip().endswith(b"."):
            dump.cut_short = True
            continue
        lines = _lines(block).with_columns(regular=pl.col("line").str.contains(_STATEMENT)).collect()
        regular = lines.filter("regular").select("line")
        if regular.height < lines.height:
            others = lines.filter(~pl.col("regular"))["line"]
            regular = regular.vstack(_salvage(others, prefixes, dump).to_frame())
        terms = pl.col("line").str.splitn(" ", 3).struct.rename_fields(["subject", "predicate", "rest"])
        yield _expanded(regular.lazy().select(terms).unnest("line"), prefixes)


def statements_with(predicates: Mapping[str, str], dump: DumpFile, blocks: Iterable[bytes]) -> Iterator[pl.LazyFrame]:
    """Only the statements with one of `predicates`, which are IRIs by name. The column `property` has that name."""
    names = {f"<{predicate}>": name for name, predicate in predicates.items()}
    for table in statements(dump, blocks):
        named = table.with_columns(property=PREDICATE.replace_strict(names, default=None))
        yield named.drop_nulls("property").collect().lazy()


def literal(rest: pl.Expr) -> pl.Expr:
    """The unescaped text of the literal that `rest` starts with."""
    quoted = rest.str.replace(r'"[^"]*$', "").str.slice(1)
    return quoted.map_batches(_unescape_all, return_dtype=pl.String, is_elementwise=True)


def in_languages(rest: pl.Expr, languages: Iterable[str]) -> pl.Expr:
    """Which of `languages` the literal in `rest` has, or null."""
    return pl.coalesce(
        pl.when(rest.str.contains(rf'"@(?i:{re.escape(language)}) [^"]*$')).then(pl.lit(language))
        for language in languages
    )


def _lines(block: bytes) -> pl.LazyFrame:
    return pl.scan_csv(
        block,
        has_header=False,
        schema={"line": pl.String},
        separator="\0",
        quote_char=None,
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
        extra_columns="ignore",
        raise_if_empty=False,
    ).drop_nulls()


def _salvage(lines: pl.Series, prefixes: dict[str, str], dump: DumpFile) -> pl.Series:
    """Take in prefixes, pass over comments, and respace statements that are merely untidy."""
    lines = lines.str.strip_chars()
    prefixes.update(_PREFIX.findall(lines.filter(lines.str.starts_with("@prefix")).str.join("\n")[0]))
    lines = (
        lines.filter(~lines.str.contains(r"^(#|@prefix\s|@base\s|$)"))
        .str.replace(r"^(\S+)\s+(\S+)\s+(.*?)\s*\.\s*(#[^\"]*)?$", "$1 $2 $3 .")
        .str.replace(r'\s+([^\s"]+) \.$', " $1 .")
    )
    good = lines.str.contains(_STATEMENT)
    if len(bad := lines.filter(~good)):
        dump.count_bad(len(bad), bad[0])
    return lines.filter(good)


def _expanded(table: pl.LazyFrame, prefixes: dict[str, str]) -> pl.LazyFrame:
    if not prefixes:
        return table

    def expand(term: pl.Expr) -> pl.Expr:
        parts = term.str.extract_groups(r"^([\w-]*:)(\S*)(.*)")
        stem = parts.struct[0].replace_strict(prefixes, default=None)
        return pl.coalesce(pl.format("<{}{}>{}", stem, parts.struct[1], parts.struct[2]), term)

    return table.with_columns(subject=expand(SUBJECT), predicate=expand(PREDICATE), rest=expand(REST))


def _unescape_all(texts: pl.Series) -> pl.Series:
    escaped = texts.str.contains("\\", literal=True).arg_true()
    if escaped.is_empty():
        return texts
    plain = [_ESCAPE.sub(_unescape, text) for text in texts.gather(escaped)]
    return texts.clone().scatter(escaped, plain)


def _unescape(match: re.Match[str]) -> str:
    text = match[0].encode().decode("unicode_escape")
    # Java writes a character beyond the basic plane as two escapes, which UTF-16 joins.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
