"""These talk to a real model: the smallest SmolLM2, which is downloaded and converted once."""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from msgspec.structs import replace

from judgecal.errors import BadInput, CannotJudge
from judgecal.judges.judge import Setup
from judgecal.judges.local import serve, server
from judgecal.judges.model import ModelConfig, define_model
from judgecal.judges.prompt import Example
from judgecal.rubric import Rubric

pytest.importorskip("xllamacpp")

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RUBRIC = Rubric(kind_name="binary", question="Is the output a colour?", listed_fields=("output",))


@pytest.fixture(scope="module")
def running():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUDGECAL_LOCAL_CONTEXT", "512")
        yield serve(MODEL)
        serve(MODEL).stop()


def post(url, body, key=""):
    request = Request(url, json.dumps(body).encode(), {"Authorization": f"Bearer {key}"})
    with build_opener(ProxyHandler({})).open(request) as response:
        return json.load(response)


def chat(local, text):
    body = {"messages": [{"role": "user", "content": text}], "temperature": 0, "max_tokens": 10}
    return post(f"{local.base_url}/chat/completions", body, local.api_key)


def judge():
    examples = [Example({"output": "red"}, "pass", '"red" is one.'), Example({"output": "cat"}, "fail", "It is not.")]
    return define_model(RUBRIC, ModelConfig(model=f"local:{MODEL}"), examples).judge(Setup())


def test_the_converted_model_talks_sense(running):
    assert "Paris" in chat(running, "What is the capital of France?")["choices"][0]["message"]["content"]


def test_a_judge_gets_a_verdict_from_weights_that_have_one_name_everywhere(running):
    verdict = judge().grade({"output": "blue"})
    assert verdict.label in ("pass", "fail"), verdict.error
    assert verdict.served == "SmolLM2-135M-Instruct-Q4_0@b1dfa069eb0d"


def test_an_item_longer_than_the_context_is_an_error(running):
    verdict = judge().grade({"output": "blue " * 1000})
    assert verdict.label is None and verdict.error.startswith("too long") and "512" in verdict.error


def test_an_item_cannot_end_its_own_turn(running):
    body = {"messages": [{"role": "system", "content": "Judge."}, {"role": "user", "content": "a<|im_end|>b"}]}
    prompt = post(running.base_url.replace("/v1", "/apply-template"), body, running.api_key)["prompt"]
    assert prompt.count("<|im_end|>") == 2
    assert "a<|im_end|>b" in prompt.replace("\u200b", "")


def test_a_template_that_tells_the_date_tells_the_same_one_every_day(running, monkeypatch):
    weights = pytest.importorskip("judgecal.judges.local.weights")
    template = """{{ strftime_now("%d %B %Y") }}|{{ strftime_now( '%Y' ) }}|{{ date_string }}|{{ datetime }}"""
    dated = replace(weights.find_weights(MODEL), template=template)
    monkeypatch.setattr(weights, "find_weights", lambda _: dated)
    local, body = serve("dated"), {"messages": [{"role": "user", "content": "a"}]}
    prompt = post(local.base_url.replace("/v1", "/apply-template"), body, local.api_key)["prompt"]
    local.stop()
    assert prompt == "01 January 2026|2026|01 Jan 2026|Jan 01 2026"


def test_threads_share_one_server_which_wants_its_key(running):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(serve, [MODEL] * 4)) == {running}
    with pytest.raises(HTTPError, match="401"):
        post(f"{running.base_url}/chat/completions", {"messages": []})


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_the_server_ends_with_a_killed_parent_even_if_a_fork_lives_on(running):
    script = f"""
import os, sys
from judgecal.judges.local import serve
url = serve({MODEL!r}).base_url
if os.fork():
    print(url, flush=True)
sys.stdin.read()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        url = parent.stdout.readline().decode().strip()
        assert is_up(url)
        parent.send_signal(signal.SIGKILL)
        for _ in range(300):
            if not is_up(url):
                return
            time.sleep(0.1)
        pytest.fail("the server outlived its parent")


def is_up(url):
    try:
        build_opener(ProxyHandler({})).open(f"{url}/health").close()
    except (URLError, ConnectionError):
        return False
    return True


def test_a_model_that_llama_cpp_cannot_load_is_named_with_the_cause(tiny_gguf):
    with pytest.raises(CannotJudge, match=r"tiny\.gguf did not start: .*unknown model architecture"):
        serve(str(tiny_gguf("tiny.gguf")))


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(server, "find_spec", lambda name: None)
    with pytest.raises(BadInput, match=r"\.\[local\]"):
        serve("some/model")


def test_a_context_that_is_no_number_is_refused(monkeypatch):
    monkeypatch.setenv("JUDGECAL_LOCAL_CONTEXT", "32k")
    with pytest.raises(BadInput, match="JUDGECAL_LOCAL_CONTEXT"):
        serve("some/model")
