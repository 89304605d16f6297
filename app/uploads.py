"""Files coming from the browser and going to it. The readers and writers work on paths."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from judgecal.errors import BadInput
from judgecal.readers import Columns, Table, read_table
from judgecal.readers.sources import SUFFIXES


def upload(label: str, key: str, options: Columns | None = None) -> Table | None:
    """A table that the user gives, read once and named as they know it."""
    file, kept = st.file_uploader(label, type=list(SUFFIXES), key=key), f"table for {label}"
    if file is None:
        st.session_state.pop(kept, None)
        return None
    if st.session_state.get(kept, [None])[0] != (file.file_id, options):
        with TemporaryDirectory() as folder:
            path = Path(folder, "upload" + Path(file.name).suffix)
            path.write_bytes(file.getbuffer())
            try:
                st.session_state[kept] = (file.file_id, options), replace(read_table(path, options), name=file.name)
            except BadInput as error:
                raise BadInput(str(error).replace(str(path), file.name)) from None
    table: Table = st.session_state[kept][1]
    return table


def column(label: str, table: Table, *, placeholder: str, help: str | None = None) -> str | None:
    """Choose a column, or type a dotted path into one."""
    return st.selectbox(label, table.columns, None, accept_new_options=True, placeholder=placeholder, help=help)


def written(name: str, write: Callable[[Path], object]) -> bytes:
    """The bytes of the file that `write` makes."""
    with TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        return path.read_bytes()
