import socket

import pytest

from tdir_core.archive.indexing import index
from tdir_core.errors import TdirError
from tests.scans import contents, put


@pytest.fixture
def ray(monkeypatch):
    # Read on import: as on a Mac, Ray then uses the loopback address and looks for no other.
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    return pytest.importorskip("ray", reason="needs the extra `cluster`")


@pytest.fixture
def cluster(ray, options, monkeypatch):
    """Two real nodes on this computer, with one core each."""
    from ray.cluster_utils import Cluster

    # Even with usage statistics off, the dashboard asks clouds' metadata addresses where it is.
    monkeypatch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
    monkeypatch.setattr("ray.cluster_utils.cluster_not_supported", False)
    monkeypatch.setenv("RAY_worker_niceness", "0")  # or a busy computer starves the workers
    node = {"num_cpus": 1, "object_store_memory": 100 * 2**20, "node_ip_address": "127.0.0.1"}
    impatient = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
    nodes = Cluster()
    try:
        nodes.add_node(**node, include_dashboard=False, _system_config=impatient)
        nodes.add_node(**node)
        yield nodes
    finally:
        nodes.shutdown()


def test_two_nodes_of_which_one_is_killed_give_the_same_archive(
    run, cluster, photos, archive, options, tmp_path, no_copies
):
    put(photos, {f"{n:03}.jpg": n for n in range(400)} | {"100 bad.jpg": "junk"})
    here = index(tmp_path / "here", photos, options)
    alive = []

    def kill_one(stage, done, total):
        if stage == "Encoding photographs":
            alive.append(len(cluster.list_all_nodes()))
            if done >= 64 and cluster.worker_nodes:
                cluster.remove_node(next(iter(cluster.worker_nodes)), allow_graceful=False)

    assert run(ray=cluster.address, progress=kill_one) == here
    assert (alive[0], alive[-1]) == (2, 1)
    assert contents(archive) == contents(tmp_path / "here")


def test_a_wrong_address_is_refused_at_once(run, ray, photos, archive):
    put(photos, {"a.jpg": 1})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(TdirError, match="No Ray cluster answers"):
            run(ray=f"127.0.0.1:{closed.getsockname()[1]}")
    with pytest.raises(TdirError, match="HOST:PORT"):
        run(ray="nonsense")
    assert not archive.exists()
