from tdir_core.archive.indexing.sources import Sources
from tdir_core.archive.store.database import Store
from tests.archives import Scan, make_archive


def test_folders_at_every_depth_stand_under_their_parents(tmp_path):
    files = ["top.jpg", "Zoo/a.jpg", "box 2/a.jpg", "box/é/box.jpg", "box/é/b.jpg"]
    with Store(make_archive(tmp_path, [Scan(file) for file in files])) as store:
        assert Sources(store).folders() == ["box", "box/é", "box 2", "Zoo"]
