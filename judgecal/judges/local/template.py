"""A model's chat template, changed so that an item cannot speak as the system, and the prompt is the same each day."""

import json
import re
from datetime import date
from pathlib import Path

import gguf

from judgecal.errors import BadInput

# llama.cpp reads "<|im_end|>" as the control token wherever it stands. A zero-width space makes it text again.
# The tokens are listed in two pieces, because llama.cpp guesses a template's family from the tokens in its source.
_GUARD = """
{%- set guarded = namespace(messages=[], text="") -%}
{%- for message in messages -%}
  {%- set guarded.text = message.content -%}
  {%- for token in TOKENS if guarded.text is string -%}
    {%- set guarded.text = guarded.text | replace(token[0] + token[1], token[0] + "\u200b" + token[1]) -%}
  {%- endfor -%}
  {%- set changed = {"role": message.role, "content": guarded.text} -%}
  {%- set guarded.messages = guarded.messages + [message if guarded.text == message.content else changed] -%}
{%- endfor -%}
{%- set messages = guarded.messages -%}
"""


_TODAY = date(2026, 1, 1)
_GIVEN_DATES = {"date_string": "%d %b %Y", "datetime": "%b %d %Y"}  # llama.cpp hands these to every template
_ASKS_THE_DATE = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


def undated(template: str) -> str:
    """Some templates tell the model today's date, which would make an approved judge another one each day."""
    given = "".join(f'{{%- set {name} = "{_TODAY:{form}}" -%}}' for name, form in _GIVEN_DATES.items())
    return given + _ASKS_THE_DATE.sub(lambda call: json.dumps(f"{_TODAY:{call[2]}}"), template)


def guarded_template(path: Path) -> str:
    try:
        fields = gguf.GGUFReader(path).fields
    except (ValueError, IndexError) as error:
        raise BadInput(f"{path} is not a whole GGUF file ({error}). Download it again.") from None
    keys = gguf.Keys.Tokenizer
    if not fields.keys() >= {keys.CHAT_TEMPLATE, keys.LIST, keys.TOKEN_TYPE}:
        raise BadInput(f"{path} has no chat template. Name the model's instruct or chat build.")
    tokens = zip(fields[keys.LIST].contents(), fields[keys.TOKEN_TYPE].contents(), strict=True)
    controls = [[text[0], text[1:]] for text, kind in tokens if kind == gguf.TokenType.CONTROL and len(text) > 1]
    guard = _GUARD.strip().replace("TOKENS", json.dumps(controls, ensure_ascii=False))
    return f"{guard}{fields[keys.CHAT_TEMPLATE].contents()}"
