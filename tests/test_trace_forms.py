"""One conversation, as each tool writes it."""

import json

import pytest

from judgecal.judges.checks import check_verdict, define_check
from judgecal.rubric import Rubric
from judgecal.traces import as_text, continued, extended
from tests.scenes import rows, workspace

ASKED, SAID, ARGUMENTS = "Is the Oslo train late?", "By ten minutes.", {"train": 4}
TRANSCRIPT = f'[user] {ASKED}\n[assistant calls delay] {{"train": 4}}\n[result of delay] 10 min\n[assistant] {SAID}'
CALL = {"id": "c", "type": "function", "function": {"name": "delay", "arguments": json.dumps(ARGUMENTS)}}
NAMED = {"name": "delay", "arguments": ARGUMENTS}
VERCEL = {"toolCallId": "c", "toolName": "delay"}


def chat(*contents, key="content", roles=("user", "assistant", "tool", "assistant")):
    return [{"role": role, key: content} for role, content in zip(roles, contents, strict=False)]


def parts(*each, **options):
    return chat(*([part] for part in each), key="parts", **options)


def sharegpt(**turns):
    return [{"from": speaker, "value": value} for speaker, value in turns.items()]


def gemini(call, response):
    made, given = {"name": "delay", "args": ARGUMENTS}, {"name": "delay", "response": {"output": "10 min"}}
    each = {"text": ASKED, "inline_data": None}, {call: made}, {response: given}, {"text": SAID}
    return parts(*each, roles=("user", "model") * 2)


OPENAI = chat(ASKED, None, "10 min", SAID)
OPENAI[1]["tool_calls"], OPENAI[2]["tool_call_id"] = [CALL], "c"
LANGCHAIN = [
    {"type": "human", "content": ASKED},
    {
        "type": "ai",
        "content": [{"type": "tool_use", "id": "c", "name": "delay", "input": ARGUMENTS}],
        "tool_calls": [{"name": "delay", "args": ARGUMENTS, "id": "c"}],
        "additional_kwargs": {"tool_calls": [CALL]},
    },
    {"type": "tool", "content": "10 min", "tool_call_id": "c"},
    {"type": "AIMessageChunk", "content": SAID, "name": None},
]
CLASSES = ["HumanMessage", "AIMessage", "ToolMessage", "AIMessageChunk"]
FORMS = {
    "wrapped": {"messages": OPENAI},
    "langchain": LANGCHAIN,
    "messages_to_dict": [{"type": message["type"], "data": message} for message in LANGCHAIN],
    "dumpd": [
        {"lc": 1, "type": "constructor", "id": ["langchain", name], "kwargs": message}
        for name, message in zip(CLASSES, LANGCHAIN, strict=True)
    ],
    "additional_kwargs": [
        OPENAI[0],
        {"role": "assistant", "content": "", "additional_kwargs": {"tool_calls": [CALL]}},
        *OPENAI[2:],
    ],
    "gemini": gemini("functionCall", "functionResponse"),
    "gemini in python": {"contents": gemini("function_call", "function_response")},
    "opentelemetry": parts(
        {"type": "text", "content": ASKED},
        {"type": "tool_call", "id": "c", **NAMED},
        {"type": "tool_call_response", "id": "c", "response": "10 min"},
        {"type": "text", "content": SAID},
    ),
    "vercel": chat(
        ASKED,
        [{"type": "tool-call", **VERCEL, "input": ARGUMENTS}],
        [{"type": "tool-result", **VERCEL, "output": {"type": "text", "value": "10 min"}}],
        SAID,
    ),
    "vercel ui": chat(
        [{"type": "text", "text": ASKED}],
        [
            {"type": "step-start"},
            {"type": "tool-delay", "toolCallId": "c", "state": "done", "input": ARGUMENTS, "output": "10 min"},
            {"type": "text", "text": SAID, "state": "done"},
        ],
        key="parts",
    ),
    "vercel 4": [
        OPENAI[0],
        {"role": "assistant", "content": SAID, "toolInvocations": [{**VERCEL, "args": ARGUMENTS, "result": "10 min"}]},
    ],
    "bedrock": chat(
        [{"text": ASKED}, {"cachePoint": {"type": "default"}}],
        [{"toolUse": {"toolUseId": "c", "name": "delay", "input": ARGUMENTS}}],
        [{"toolResult": {"toolUseId": "c", "content": [{"text": "10 min"}]}}],
        [{"text": SAID}],
        roles=("user", "assistant") * 2,
    ),
    "sharegpt": sharegpt(human=ASKED, function_call=json.dumps(NAMED), observation="10 min", gpt=SAID),
    "hermes": sharegpt(human=ASKED, gpt=f"<tool_call>\n{json.dumps(NAMED)}\n</tool_call>", tool="10 min", bot=SAID),
    "pydantic ai": [
        {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": ASKED}]},
        {"kind": "response", "parts": [{"part_kind": "tool-call", "tool_name": "delay", "args": ARGUMENTS}]},
        {"kind": "request", "parts": [{"part_kind": "tool-return", "tool_name": "delay", "content": "10 min"}]},
        {"kind": "response", "parts": [{"part_kind": "text", "content": SAID}]},
    ],
}


def checked(check, trace):
    rubric = Rubric(kind_name="binary", question="Good?", listed_fields=("trace",))
    return check_verdict(define_check(rubric, check), {"trace": trace})


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_one_transcript_and_one_set_of_calls(form):
    trace = FORMS[form]
    assert {as_text(stored(trace)) for stored in (lambda same: same, json.dumps, repr)} == {TRANSCRIPT}
    assert checked({"tool_called": NAMED, "tool_count": {"max": 1}}, trace).label == "pass"
    assert checked({"contains": "Oslo"}, trace).label == "fail"
    assert as_text(extended(trace, "Bye.")) == f"{TRANSCRIPT}\n[assistant] Bye."
    assert checked({"contains": [SAID, "Bye."]}, continued(trace, "Bye.")).label == "pass"


PIECES = ["The code ", "is 42", ". Bye."]
PICTURE = {"type": "image_url", "image_url": {"url": "https://example.invalid/train.png"}}


@pytest.mark.parametrize(
    "reply",
    [
        {"role": "assistant", "content": [{"type": "text", "text": text, "citations": []} for text in PIECES]},
        {"role": "assistant", "content": [*({"type": "text", "text": text} for text in PIECES), PICTURE]},
        {"role": "assistant", "content": [{"type": "output_text", "text": text} for text in PIECES]},
        {"role": "assistant", "content": [{"text": text} for text in PIECES]},
        {"role": "assistant", "parts": [{"type": "text", "text": text} for text in PIECES]},
        {"role": "assistant", "parts": [{"type": "text", "content": text} for text in PIECES]},
        {"role": "model", "parts": [{"text": text} for text in PIECES]},
        {"type": "ai", "content": [{"type": "text", "text": text} for text in PIECES]},
        {"kind": "response", "parts": [{"part_kind": "text", "content": text} for text in PIECES]},
    ],
)
def test_a_check_reads_every_block_of_the_last_reply_and_no_earlier_one(reply):
    trace = [*chat(ASKED, "One moment."), reply]
    for shown in (trace, continued(trace, "All done.")):
        assert checked({"contains": "".join(PIECES)}, shown).label == "pass"
        assert checked({"contains": "moment"}, shown).label == "fail"


def test_words_before_a_call_in_the_same_message_are_not_the_last_reply():
    call = {"type": "tool-delay", "toolCallId": "1", "state": "output-available", "input": {}, "output": "10 min"}
    parts = [{"type": "text", "text": "One moment."}, call, {"type": "text", "text": SAID}]
    assert checked({"equals": SAID}, [{"role": "assistant", "parts": parts}]).label == "pass"


def test_a_probe_does_not_hide_the_last_reply_from_code_that_reads_only_that(tmp_path):
    space = workspace(tmp_path, fields=["trace"], judges={"rule": {"check": {"not": {"contains": "sorry"}}}})
    said = {"pass": "Here it is.", "fail": "I am sorry."}
    items = [{"trace": chat(row["input"], said[row["human"]]), "human": row["human"]} for row in rows(200)]
    space.import_file("task", items, human="human", random_sample=True)
    judge = space.approve("task").judges["rule"]
    assert judge.decision == "approved" and len(judge.probes.results) == 3


@pytest.mark.parametrize(
    "strange",
    [
        {"role": "assistant", "content": [{"type": "act", "do": "refund"}]},
        {"role": "assistant", "content": "", "toolCalls": [{"tool": "refund"}]},
        {"role": "assistant", "tool_calls": [{"do": "refund"}]},
        {"role": "assistant", "tool_calls": ["refund"]},
        {"role": "assistant", "content": '<tool_call>{"name": "refund"}</tool_call>'},
        {"role": "model", "parts": [{"newCall": {"name": "refund"}}]},
        {"from": "function_call", "value": "refund()"},
        {"type": "tool_call", "what": "refund"},
    ],
)
def test_a_block_that_is_not_understood_is_shown_and_is_never_zero_calls(strange):
    assert "refund" in as_text([*OPENAI, strange])
    assert "not understood" in checked({"not": {"tool_called": "refund"}}, [*OPENAI, strange]).error


def test_what_stands_beside_the_messages_is_shown_too():
    request = {"model": "m", "system": "Be brief.", "messages": OPENAI}
    assert as_text(request) == f'[context] {{"model": "m"}}\n[system] Be brief.\n{TRANSCRIPT}'
    assert checked({"tool_called": "delay"}, request).label == "pass"
    assert checked({"tool_called": "delay"}, request | {"steps": [{"tool": "refund"}]}).error


@pytest.mark.parametrize("last", [{"role": "ai"}, {"role": "model"}, {"role": "assistant", "name": "planner"}])
def test_the_last_reply_is_the_assistants_by_any_name(last):
    reply = last | {"content": [{"type": "text", "text": "Sorry."}, {"type": "new_thing"}]}
    assert checked({"contains": "Sorry"}, [*OPENAI, reply]).label == "pass"


def test_results_without_ids_are_not_named_after_the_wrong_call():
    calls = [{"function": {"name": name, "arguments": {}}} for name in ("one", "two")]
    results = [{"role": "tool", "name": "one", "content": "1"}, {"role": "tool", "content": "2"}]
    assert as_text([{"role": "assistant", "tool_calls": calls}, *results]).endswith("of one] 1\n[result of tool] 2")


@pytest.mark.parametrize(
    "records",
    [
        [{"from": "ann@example.com", "value": 3}],
        [{"type": "system", "content": "disk full", "level": 3}],
        {"messages": ["a", "b"]},
        {"role": "assistant", "content": "a"},
        [{"type": "document", "source": "wiki", "text": "a"}],
        [{"type": "image", "content": "a cat on a mat"}],
        {"type": "file", "mimeType": "application/pdf", "url": "https://example.invalid/a.pdf"},
        [{"type": "resource", "resource": {"uri": "file:///a", "mimeType": "text/plain", "text": "a"}}],
    ],
)
def test_records_that_only_look_like_a_trace_stay_json(records):
    assert as_text(records) == json.dumps(records)


@pytest.mark.parametrize("data", [{"from": "tool", "value": 3}, {"type": "system", "content": "up", "load": 3}])
def test_data_in_a_message_is_not_taken_for_a_message(data):
    assert as_text([{"role": "assistant", "content": data}]) == f"[assistant] {json.dumps(data)}"


def test_a_check_of_json_still_reads_an_output_that_is_an_image_block():
    block = json.dumps({"type": "image", "url": "https://example.invalid/a.png"})
    assert checked({"json_schema": {"required": ["url"]}}, block).label == "pass"


def test_the_shared_cases(shared):
    rows = (shared / "cases/one-chat-eight-ways.jsonl").read_text().splitlines()
    assert len({as_text(json.loads(row)["trace"]) for row in rows}) == 1
