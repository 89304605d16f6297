"""Who gets in. Every request here goes to a server that the test started on loopback."""

import http.client
import json
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from judgecal.labelling.invites import Invites
from tests.app.driving import Server

WEB_SOCKET = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
WEB_SOCKET["Sec-WebSocket-Key"] = "A" * 22 + "=="
OWNERS_PATHS = ["/", "/workbench", "/_stcore/health", "/_stcore/host-config", "/favicon.png"]


def ask(server, path, press=None, headers=()):
    connection = http.client.HTTPConnection("127.0.0.1", int(server.port))
    connection.request("POST" if press else "GET", path, press and json.dumps(press), dict(headers))
    response = connection.getresponse()
    response.text = "" if response.status == 101 else response.read().decode(errors="replace")
    connection.close()
    return response


def opening(rubric):
    return {"action": "open", "rubrics": [rubric], "annotator": "someone else"}


def test_without_a_token_a_visitor_gets_nothing(shared_app, numbered):
    for path in [*OWNERS_PATHS, "/for/", "/for/wrong", "/?token=wrong", "/?token="]:
        assert ask(shared_app, path).status == 403, path
    assert ask(shared_app, "/desk", opening(numbered("private"))).status == 403
    assert ask(shared_app, "/_stcore/stream", headers=WEB_SOCKET).status == 403


def test_the_owners_link_opens_everything(shared_app):
    welcome = ask(shared_app, "/?" + urlsplit(shared_app.url).query)
    cookie = {"Cookie": welcome.headers["Set-Cookie"].partition(";")[0]}
    assert (welcome.status, welcome.headers["Location"]) == (303, "/")
    assert {ask(shared_app, path, headers=cookie).status for path in OWNERS_PATHS} == {200}
    assert ask(shared_app, "/_stcore/stream", headers=WEB_SOCKET | cookie).status == 101


def test_a_link_labels_its_own_rubrics_under_its_own_name_until_revoked(workspace, shared_app, numbered, link):
    path = urlsplit(link(numbered("offered"), annotator="guest")).path
    token = path.removeprefix("/for/")
    ticket = json.loads(ask(shared_app, path, opening("offered")).text)["card"]["ticket"]
    answer = opening("offered") | {"action": "answer", "ticket": ticket, "answer": "pass"}
    assert ask(shared_app, urlsplit(link("offered", annotator="other")).path, answer).status == 400
    assert ask(shared_app, path, answer | {"answer": "maybe"}).status == 400
    assert ask(shared_app, path, answer).status == 200
    assert [row["annotator"] for row in workspace.label_rows("offered")] == ["guest"]

    assert ask(shared_app, path, opening(numbered("withheld"))).status == 400
    assert ask(shared_app, f"/?token={token}").status == ask(shared_app, f"{path}/workbench").status == 403
    Invites(workspace.root).revoke("guest")
    assert ask(shared_app, path).status == 403


def test_unshared_it_answers_only_to_its_own_name_and_its_own_pages(workspace, numbered):
    with Server(workspace.root) as server:
        assert server.origin.startswith("http://127.0.0.1:")
        assert ask(server, "/desk", opening(numbered("local"))).status == 200
        assert ask(server, "/", headers={"Host": "elsewhere.invalid"}).status == 403
        other_site = {"Origin": "http://elsewhere.invalid"}
        assert ask(server, "/desk", opening("local"), other_site).status == 403
        assert ask(server, "/_stcore/stream", headers=WEB_SOCKET | other_site).status == 403


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["missing"], 'No rubric "missing"'), (["--invite", "one"], "need --share"), ([], "Try another --port")],
)
def test_bad_usage_gets_one_message(tmp_path, arguments, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [sys.executable, "-m", "judgecal", "app", *arguments, "--port", str(taken.getsockname()[1])]
        ended = subprocess.run([*command, "--no-browser"], cwd=tmp_path, capture_output=True, text=True)
    assert ended.returncode == 2
    assert message in " ".join(ended.stderr.split())
