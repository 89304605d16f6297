"""Serving the app: Streamlit's pages and the labelling desk's routes, both behind one guard."""

import socket
import webbrowser
from collections.abc import Sequence
from functools import partial
from threading import Thread

import streamlit as st
import uvicorn

from app import desk_routes, shell
from app.context import Site
from app.guard import Guard
from judgecal.errors import BadInput
from judgecal.labelling.invites import Invites
from judgecal.reports.console import say
from judgecal.workspace import Workspace

LOOPBACK, EVERYWHERE, USUAL_PORT = "127.0.0.1", "0.0.0.0", 8501


def serve(
    workspace: Workspace,
    rubric: str | None,
    annotator: str | None,
    *,
    port: int | None,
    host: str | None,
    share: bool,
    invite: Sequence[str],
    browser: bool,
) -> None:
    """Serve until interrupted."""
    host = host or (EVERYWHERE if share else LOOPBACK)
    listener = _listen(host, port)
    port = listener.getsockname()[1]
    own, public = (LOOPBACK, socket.gethostname()) if host == EVERYWHERE else (host, host)
    site = Site(workspace, rubric, annotator, Invites(workspace.root) if share else None, f"http://{public}:{port}")
    address = f"http://{own}:{port}/" + (f"?token={site.invites.owner_token}" if site.invites else "")
    if site.invites:
        for name in invite:
            site.invites.add(name, [rubric] if rubric else workspace.names())
    _announce(site, address)
    if browser:
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    pages = st.App(partial(shell.draw, site), routes=desk_routes.routes(site))
    guarded = Guard(pages, site.invites, cookie=f"judgecal-{port}")
    config = uvicorn.Config(guarded, log_level="warning", access_log=False, timeout_graceful_shutdown=2)
    uvicorn.Server(config).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise BadInput(f"Cannot serve on {host}, port {port}: {error.strerror}. Try another --port.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else a small reply waits 40 ms for an ack
    return listener


def _announce(site: Site, address: str) -> None:
    # Links are printed bare, so that no wrapping breaks them.
    print(f"judgecal is at {address}", flush=True)
    if site.invites:
        say("That link opens everything, so keep it to yourself. The Team page makes links for labelling.")
        for invite in site.invites.all():
            print(f"{site.link(invite)} is for {invite.annotator!r}", flush=True)
    say("Press Ctrl+C to stop.")
