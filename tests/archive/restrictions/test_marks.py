from tdir_core import Archive
from tests.archives import Scan, make_archive


def test_the_mark_covers_the_record_and_identical_files_and_leaves_the_catalogues(tmp_path):
    scans = [
        Scan("a.jpg", record={"item": "1"}),
        Scan("b-back.jpg", record={"item": "1", "is_back": 1}),
        Scan("c-same-file.jpg"),
        Scan("d.jpg", record={"restricted": 1}),
        Scan("e.jpg"),
    ]
    with Archive.open(make_archive(tmp_path, scans)) as archive:
        archive.store.db.execute("UPDATE photographs SET digest = 'same' WHERE id IN (1, 3)")
        assert sorted(archive.restrictions.set([1])) == [1, 2, 3]
        assert [each.id for each in archive.for_visitors().photographs()] == [5]
        archive.restrictions.set([1, 4], restricted=False)
        assert archive.restrictions.all() == [4]
