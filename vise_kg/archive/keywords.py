"""Writing keywords for photo managers, as sidecars or as a table for exiftool. Originals are only ever read."""

import functools
import logging
import os
import shlex
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, get_args

from vise_kg.archive.catalogue import open_catalogue
from vise_kg.archive.exiftool_csv import SEPARATOR, csv_row, write_csv
from vise_kg.archive.merging import Keywords, with_keywords, without_keywords
from vise_kg.archive.metadata import embedded_keywords
from vise_kg.archive.records import Photo, file_stamp
from vise_kg.archive.sidecars import Naming, Sidecars, edit_sidecar
from vise_kg.archive.verdicts import Verdict, check_confidence, read_verdicts
from vise_kg.archive.wording import Wording, sensitive_types
from vise_kg.errors import ViseError
from vise_kg.files.locations import PathLike, path_list
from vise_kg.images.finding import content_hash
from vise_kg.progress import progress
from vise_kg.table import Table, as_dataframe, printable

log = logging.getLogger(__name__)
DEFAULT_CONFIDENCE = 0.9
DEFAULT_ROOT = "vise-kg"


class Outcome(NamedTuple):
    """What became of a photo: a row of the result."""

    image: str
    action: str
    keywords: str = ""
    file: str = ""


class Plan(NamedTuple):
    photo: Photo
    keywords: Keywords
    held: str = ""
    """The label of a sensitive type that awaits a person's word."""

    def outcome(self, action: str, file: PathLike = "") -> Outcome:
        if not self.keywords.flat and action == "unchanged":
            return Outcome(str(self.photo.file), "held" if self.held else "none", self.held)
        return Outcome(str(self.photo.file), action, "; ".join(self.keywords.paths), str(file))


def keyword_table(
    paths: PathLike | Sequence[PathLike] = (),
    *,
    ontology: str | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    lang: str = "en",
    terms: PathLike | None = None,
    root: str = DEFAULT_ROOT,
    naming: Naming | None = None,
    csv: PathLike | None = None,
    dry_run: bool = False,
    undo: bool = False,
    store: PathLike | None = None,
) -> Table:
    """Write the keywords of the indexed photos below `paths`, or of all, and say what became of each photo.

    They go into XMP sidecars, or with `csv` into a table for exiftool. `undo` takes them out of the sidecars again.
    A photo that cannot be written is named in a warning, and its action is `failed`.
    """
    _check_options(confidence, naming, csv, undo)
    with open_catalogue(store) as catalogue:
        photos = _reachable(catalogue.photos_below(path_list(paths)))
        if undo:
            plans = [Plan(photo, Keywords()) for photo in photos]
        else:
            verdicts = read_verdicts(catalogue, ontology)
            wording = Wording(verdicts.hierarchy, root=root, lang=lang, terms=terms)
            plan = functools.partial(_plan, wording, sensitive_types(verdicts.hierarchy), confidence, lang)
            plans = [plan(photo, verdicts.of(photo.iri)) for photo in photos]
    if csv is None:
        outcomes = list(_each(plans, functools.partial(_write_sidecar, Sidecars(), naming, dry_run)))
    else:
        outcomes = _write_table(plans, csv, dry_run)
    _summarise(outcomes, dry_run)
    return Table(Outcome._fields, [outcome for outcome in outcomes if outcome.action != "none"])


keywords = as_dataframe(keyword_table)


def _check_options(confidence: float, naming: Naming | None, csv: PathLike | None, undo: bool) -> None:
    check_confidence(confidence)
    if naming not in (None, *get_args(Naming)):
        raise ViseError(f"The naming must be long or short, not {naming!r}.")
    if csv is not None and undo:
        raise ViseError(
            "--undo works on sidecars. To undo a table that exiftool applied, run exiftool -restore_original."
        )


def _reachable(photos: list[Photo]) -> list[Photo]:
    for collection in {photo.collection for photo in photos if not photo.collection.online}:
        log.warning("Left out the collection %s, since %s has no photos now.", collection.name, collection.root)
    return [photo for photo in photos if photo.collection.online and not photo.missing]


def _plan(wording: Wording, sensitive: set[str], confidence: float, lang: str, photo: Photo, verdict: Verdict) -> Plan:
    if verdict.confirmed:
        return Plan(photo, wording.keywords(node for node, _ in verdict.types))
    if (answer := verdict.answer(confidence, among=wording.worth_writing)) is None:
        return Plan(photo, Keywords())
    if answer[0].id in sensitive:
        return Plan(photo, Keywords(), held=answer[0].label(lang))
    return Plan(photo, wording.keywords([answer[0]]))


def _each(plans: list[Plan], write: Callable[[Plan], Outcome]) -> Iterator[Outcome]:
    for plan in progress(plans, "keywords", unit="photo"):
        photo = plan.photo
        try:
            if (
                plan.keywords.flat
                and file_stamp(photo.file) != photo.stamp
                and content_hash(photo.file) != photo.content
            ):
                raise ViseError("it has changed since it was indexed. Run `vise-kg index` again.")
            yield write(plan)
        except (ViseError, OSError) as error:
            log.warning("Skipped %s", printable(f"{photo.file}: {error}"))
            yield Outcome(str(photo.file), "failed")


def _write_sidecar(sidecars: Sidecars, naming: Naming | None, dry_run: bool, plan: Plan) -> Outcome:
    photo, outcome = plan.photo.file, plan.outcome("unchanged")
    if not plan.keywords.flat:
        for file in sidecars.existing(photo):
            if (action := edit_sidecar(file, without_keywords, dry_run=dry_run)) != "unchanged":
                outcome = plan.outcome(action, file)
        return outcome
    file = sidecars.to_write(photo, naming)
    merge = functools.partial(with_keywords, keywords=plan.keywords, embedded=lambda: embedded_keywords(photo))
    return plan.outcome(edit_sidecar(file, merge, dry_run=dry_run), file)


def _write_table(plans: list[Plan], csv: PathLike, dry_run: bool) -> list[Outcome]:
    rows = []

    def add_row(plan: Plan) -> Outcome:
        photo = plan.photo.file
        if plan.keywords.flat and (row := csv_row(photo, plan.keywords, embedded_keywords(photo))):
            rows.append(row)
            return plan.outcome("listed", csv)
        return plan.outcome("unchanged")

    outcomes = list(_each(plans, add_row))
    if not dry_run:
        write_csv(csv, rows)
        command = f'exiftool -csv+={_quoted(os.fspath(csv))} -sep "{SEPARATOR}" -r'
        for root in dict.fromkeys(plan.photo.collection.root for plan in plans):
            log.info("To write them into the photos, run: %s %s", command, _quoted(root.as_posix()))
    return outcomes


def _quoted(path: str) -> str:
    """Within double quotes, a POSIX shell would still expand the `$` of a folder's name."""
    return f'"{path}"' if os.name == "nt" else shlex.quote(path)


def _summarise(outcomes: list[Outcome], dry_run: bool) -> None:
    counts = Counter(outcome.action for outcome in outcomes)
    parts = [
        f"{count:,} {'without keywords' if action == 'none' else action}" for action, count in counts.most_common()
    ]
    log.info("%s%s.", "Dry run, so nothing was written: " if dry_run else "", ", ".join(parts) or "No photos")
    if counts["held"]:
        log.info("Held types say something about the people shown. Confirm them in `vise-kg serve`, or with `correct`.")
