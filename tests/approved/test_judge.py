import asyncio
import pickle
import subprocess

import pandas as pd
import pytest

from judgecal.approved.judge import ApprovedJudge
from judgecal.errors import BadInput
from judgecal.files import scratch_folder
from tests.approved.judges import by_parity, items, judge_file
from tests.endpoint import BAD_KEY, GARBLED, NO_QUOTA, scripted

(ITEM,) = items(1)


@pytest.fixture
def endpoint():
    with scripted(by_parity) as endpoint:
        yield endpoint


@pytest.fixture
def judge(endpoint):
    return ApprovedJudge(judge_file(endpoint.url))


def test_it_grades_and_says_what_passes(judge):
    verdicts = [judge.grade(**ITEM), asyncio.run(judge.agrade(input="question", output=1))]
    assert [(verdict.label, judge.passes(verdict)) for verdict in verdicts] == [("pass", True), ("fail", False)]


def test_missing_and_unknown_fields_are_bad_input(judge, endpoint):
    with pytest.raises(BadInput, match="output is missing and answer is not one of them"):
        judge.grade(input="question", answer="0")
    assert not endpoint.requests


def test_a_fault_or_another_model_is_an_error_and_no_fail(judge, endpoint):
    endpoint.snapshot = "-new"
    moved = judge.grade(**ITEM)
    endpoint.answer = lambda shown: BAD_KEY
    turned_down = asyncio.run(judge.agrade(**ITEM))
    assert "scripted-new" in moved.error
    assert "401" in turned_down.error
    assert [(verdict.label, judge.passes(verdict)) for verdict in (moved, turned_down)] == [(None, None)] * 2


def test_a_pickle_keeps_the_address_and_holds_no_key(endpoint, monkeypatch):
    monkeypatch.setenv("MY_KEY", "my-own-key")
    judge = ApprovedJudge(judge_file(None), base_url=endpoint.url, api_key_env="MY_KEY")
    judge.grade(**ITEM)
    pickled = pickle.dumps(judge)
    assert b"my-own-key" not in pickled
    assert pickle.loads(pickled).grade(**ITEM).label == "pass"
    assert pickle.loads(pickled).fingerprint == judge_file(None).fingerprint


def test_a_frame_keeps_its_index_and_is_paid_for_once(judge, endpoint, tmp_path):
    endpoint.answer = lambda shown: GARBLED if shown["output"] == "" else by_parity(shown)
    frame = pd.DataFrame({"input": "question", "output": ["0", None, "1"], "secret": "metadata"}, index=[7, 7, 3])
    first, second = (judge.grade_frame(frame, cache=tmp_path) for _ in range(2))
    assert first.equals(second)
    assert (list(first.index), first["label"].tolist()) == ([7, 7, 3], ["pass", None, "fail"])
    assert first["passed"].tolist() == [True, pd.NA, False]
    assert len(endpoint.requests) == 4
    assert "metadata" not in str(endpoint.requests)


def test_a_gap_in_a_frames_column_does_not_turn_7_into_7_0(judge, endpoint):
    endpoint.answer = lambda shown: "pass" if shown["output"] == "7" else "fail"
    graded = judge.grade_frame(pd.DataFrame({"input": "question", "output": [7, None]}), cache=None)
    assert graded["label"].tolist() == ["pass", "fail"]


def test_grading_first_in_a_new_clone_leaves_the_workspaces_secrets_out_of_git(judge, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    subprocess.run(["git", "init", "--quiet"], check=True)
    judge.grade_frame(pd.DataFrame([ITEM]))
    (scratch_folder(tmp_path) / "links.json").write_text("{}")
    assert not subprocess.check_output(["git", "status", "--short"])


def test_a_cache_in_the_users_own_folder_hides_nothing_else_from_git(judge, tmp_path):
    subprocess.run(["git", "init", "--quiet"], check=True, cwd=tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    judge.grade_frame(pd.DataFrame([ITEM]), cache=tmp_path)
    assert subprocess.check_output(["git", "status", "--short"], cwd=tmp_path) == b"?? notes.txt\n"


def test_a_frame_keeps_what_finished_before_the_endpoint_gave_out(endpoint):
    endpoint.answer = lambda shown: NO_QUOTA if shown["output"] == "2" else "pass"
    judge = ApprovedJudge(judge_file(endpoint.url, concurrency=1))
    graded = judge.grade_frame(pd.DataFrame(items(50)), cache=None)
    assert graded["label"].tolist() == ["pass"] * 2 + [None] * 48
    assert graded["error"][2:].str.contains("quota").all()


def test_a_frame_needs_its_columns_but_no_rows(judge):
    with pytest.raises(BadInput, match="called output"):
        judge.grade_frame(pd.DataFrame({"input": []}))
    assert judge.grade_frame(pd.DataFrame({"input": [], "output": []}), cache=None).empty


def test_a_dask_frame_is_graded_on_a_cluster(judge, endpoint, tmp_path):
    distributed, dd = pytest.importorskip("distributed"), pytest.importorskip("dask.dataframe")
    frame = pd.DataFrame(items(40))
    graded = judge.grade_frame(dd.from_pandas(frame, npartitions=4), cache=tmp_path)
    assert not endpoint.requests
    with distributed.Client(n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None):
        pd.testing.assert_frame_equal(graded.compute(), judge.grade_frame(frame, cache=tmp_path))
    assert len(endpoint.requests) == 40
