import csv
import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from judgecal.cli import main
from judgecal.judges.calls.cache import Cache
from tests.approved.judges import by_parity, items, judge_file
from tests.endpoint import GARBLED, NO_QUOTA, SERVER_ERROR, TOO_LONG, scripted

COMMAND = ["grade", "helpful.judge.json", "items.jsonl", "--out", "out.jsonl"]


@pytest.fixture
def endpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with scripted(by_parity) as endpoint:
        judge_file(endpoint.url).write(tmp_path)
        write_items(40)
        yield endpoint


@pytest.fixture
def grade(capsys):
    def run(*options):
        with pytest.raises(SystemExit) as stop:
            main([*COMMAND, "--json", *options])
        return stop.value.code, json.loads(capsys.readouterr().out or "{}")

    return run


def write_items(n, **metadata):
    rows = [{"id": f"case-{item['output']}", **item, **metadata} for item in items(n)]
    Path("items.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def labels():
    return [json.loads(line)["label"] for line in Path("out.jsonl").read_text().splitlines()]


def answering(outcome, *outputs):
    return lambda shown: outcome if int(shown["output"]) in outputs else by_parity(shown)


def test_a_file_is_graded_once_with_errors_counted_apart(endpoint, grade):
    endpoint.answer = answering(TOO_LONG, 1)
    code, first = grade("--prices", "1,0")
    _, second = grade()
    assert (code, first["n"], first["errors"], first["causes"]) == (0, 40, 1, {"too long": 1})
    assert first["pass_rate"] == {"value": pytest.approx(20 / 39)}
    assert first["corrected_pass_rate"] is None
    assert first["usage"]["cost"] == pytest.approx(first["usage"]["tokens_in"] / 1e6)
    assert (second["usage"]["called"], second["usage"]["reused"], len(endpoint.requests)) == (0, 40, 40)
    assert labels()[:4] == ["pass", None, "pass", "fail"]


def test_metadata_is_kept_and_never_replaces_the_verdict(endpoint, grade):
    write_items(1, topic="billing", label="fail")
    grade("--out", "out.csv")
    (row,) = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    expected = {"id": "case-0", "label": "pass", "passed": "true", "topic": "billing", "original_label": "fail"}
    assert row.items() >= (expected | {"judge": judge_file(None).fingerprint}).items()


def test_a_scale_that_names_nothing_as_passing_has_no_pass_rate(endpoint, grade):
    judge_file(endpoint.url, "scale").write(Path())
    endpoint.answer = lambda shown: 2
    _, result = grade()
    assert (result["pass_rate"], result["labels"]["2"]) == (None, 40)


def test_too_many_errors_exit_4(endpoint, grade):
    endpoint.answer = answering(GARBLED, 1, 2, 3)
    assert grade()[0] == 4
    assert labels().count(None) == 3


def test_a_stopped_run_leaves_the_old_results_and_goes_on_later(endpoint, grade):
    Path("out.jsonl").write_text(old := '{"id": 1, "label": "pass", "reasoning": "", "judge": "j", "passed": true}')
    endpoint.answer = answering(NO_QUOTA, 20)
    assert grade("--concurrency", "1")[0] == 4
    assert Path("out.jsonl").read_text() == old
    endpoint.answer = by_parity
    assert grade()[1]["usage"]["called"] == 20


def test_a_killed_run_pays_again_only_for_calls_in_flight(endpoint, grade):
    write_items(200)
    halfway = threading.Event()
    endpoint.answer = lambda shown: (shown["output"] == "100" and halfway.set()) or by_parity(shown)
    command = [sys.executable, "-c", "from judgecal.cli import main; main()", *COMMAND, "--concurrency", "4"]
    with subprocess.Popen(command) as process:
        halfway.wait(60)
        process.kill()
    assert grade()[0] == 0
    assert labels() == ["pass", "fail"] * 100
    assert len(endpoint.requests) <= 204


def test_replies_of_another_endpoint_are_not_reused(endpoint, grade):
    grade()
    with scripted(lambda shown: "fail") as other:
        assert grade("--base-url", other.url)[1]["labels"] == {"pass": 0, "fail": 40}


def test_saved_replies_stay_out_of_git(endpoint, grade):
    grade()
    subprocess.run(["git", "init", "-q"], check=True)
    assert b".judgecal" not in subprocess.check_output(["git", "status", "--short"])


@pytest.mark.parametrize(
    "options",
    [
        ["--out", "items.jsonl"],
        ["--out", "out.doc"],
        ["--field", "output=answer"],
        ["--concurrency", "0"],
        ["--prices", "cheap"],
        ["--max-cost", "1"],
    ],
)
def test_bad_input_costs_nothing(endpoint, grade, options):
    assert grade(*options)[0] == 2
    assert not endpoint.requests


def test_a_bad_last_row_costs_nothing(endpoint, grade):
    write_items(1500)
    with Path("items.jsonl").open("a") as file:
        file.write("{broken\n")
    assert grade()[0] == 2
    assert not endpoint.requests


def batched(endpoint):
    return [
        json.loads(line)
        for batch in endpoint.batches.values()
        for line in endpoint.files[batch["input_file_id"]].splitlines()
    ]


def test_a_batch_sends_the_live_requests_at_half_the_price(endpoint, grade, monkeypatch):
    monkeypatch.setattr("judgecal.judges.calls.batch.MOST_REQUESTS", 15)
    _, batch = grade("--batch", "--prices", "1,2")
    assert (labels(), len(endpoint.batches), endpoint.requests) == (["pass", "fail"] * 20, 3, [])
    _, live = grade("--workspace", "elsewhere", "--prices", "1,2", "--concurrency", "1")
    assert [line["body"] for line in batched(endpoint)] == endpoint.requests
    assert batch["usage"] == live["usage"] | {"cost": pytest.approx(live["usage"]["cost"] / 2)}


def test_a_batchs_errors_are_treated_as_live_ones(endpoint, grade):
    replies = {"0": iter([TOO_LONG]), "1": iter([GARBLED, "pass"]), "2": iter([SERVER_ERROR, "fail"])}
    endpoint.answer = lambda shown: next(replies.get(shown["output"], iter(["pass"])))
    assert grade("--batch")[0] == 4
    assert grade("--batch")[0] == 0
    assert (labels()[:3], len(batched(endpoint)), len(endpoint.requests)) == ([None, "pass", "fail"], 41, 1)


def test_an_expired_batch_gives_its_finished_part(endpoint, grade):
    endpoint.batch_status, endpoint.batch_limit = "expired", 25
    code, result = grade("--batch")
    assert code == 4
    assert "expired" in result["error"]
    assert grade()[1]["usage"]["called"] == 15


@pytest.mark.parametrize("stopped", ["while waiting", "before its id was noted"])
def test_a_batch_is_picked_up_again(endpoint, grade, monkeypatch, stopped):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    endpoint.batch_status, note = "in_progress", Cache.note_batch
    with monkeypatch.context() as patch:
        patch.setattr("judgecal.judges.calls.batch.sleep", interrupt)
        if stopped != "while waiting":
            patch.setattr(
                Cache, "note_batch", lambda cache, upload, batch: interrupt() if batch else note(cache, upload, batch)
            )
        assert grade("--batch")[0] == 130
    assert "--batch" in grade()[1]["error"]
    endpoint.batch_status = "completed"
    assert grade("--batch")[0] == 0
    assert (len(endpoint.batches), endpoint.requests) == (1, [])


def test_a_batch_over_the_cap_is_not_sent(endpoint, grade):
    assert grade("--batch", "--prices", "100,100", "--max-cost", "0.01")[0] == 4
    assert not endpoint.files
