from pathlib import Path

from vise_kg.images.finding import find_images

CLUTTER = [
    ".DS_Store",
    "Thumbs.db",
    "._a.jpg",
    "@eaDir/a.jpg/thumb.jpg",
    "#recycle/a.jpg",
    "$RECYCLE.BIN/a.jpg",
    "Previews.lrdata/a.jpg",
    "a.jpg.xmp",
    "a.AAE",
    "a.jpg_original",
    "notes.docx",
    "clip.MTS",
    "clip.3gp",
    "track.gpx",
]


def test_what_systems_and_managers_leave_is_passed_over_without_noise(caplog):
    pictures = [Path("folder", name) for name in ("2021/b.HEIC", "a.jpg", "crawled", "crawled.php")]
    for file in [*pictures, *(Path("folder", name) for name in CLUTTER)]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    assert list(find_images(["folder"])) == pictures
    assert not caplog.records
