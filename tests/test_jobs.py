import threading

from tdir_core import Archive
from tdir_core.jobs import Jobs


def until_stopped(progress):
    while True:
        progress("Waiting", 0, 0)
        threading.Event().wait(0.01)


def test_jobs_of_one_name_run_in_turn_even_if_one_between_is_stopped():
    jobs, gate, done = Jobs(), threading.Event(), []
    jobs.start("a", lambda _: gate.wait(60) and done.append(1))
    jobs.start("a", lambda _: done.append(2)).stop()
    last = jobs.start("a", lambda _: done.append(3))
    assert jobs.start_if_idle("a", lambda _: done.append(4)) is None
    jobs.start("b", lambda _: done.append("other")).wait()
    gate.set()
    last.wait()
    assert done == ["other", 1, 3]


def test_closing_an_archive_stops_all_its_work_and_lets_none_begin(sample_archive):
    with Archive.open(sample_archive) as archive:
        started = [archive.jobs.start(name, until_stopped) for name in "aab"]
        started.append(archive.jobs.start("later", lambda _: archive.jobs.sleep(600)))
        archive.learner.start(until_stopped)
    started.append(archive.jobs.start("a", until_stopped))
    assert [job.state for job in started] == ["stopped"] * 5
    assert not archive.learner.state.running
