"""The commented rubrics that `new` writes."""

from judgecal.errors import BadInput

_QUESTIONS = {
    "binary": """\
question: Does the output do what the input asks?  # "yes" is pass
fields: [input, output]  # the columns that people and judges see; the last is the one being judged
""",
    "pairwise": """\
question: Which option is the better response to the input?
fields: [input]  # the context; every item also has option_a and option_b
""",
    "scale": """\
question: How helpful is the output?
fields: [input, output]  # the columns that people and judges see; the last is the one being judged
labels:  # whole numbers, higher being better
  1: useless or wrong
  2: mostly unhelpful
  3: partly helpful
  4: helpful, with small gaps
  5: fully helpful
passing: [4, 5]  # what counts as a pass in a suite
""",
    "choice": """\
question: What does the output do with the request?
fields: [input, output]  # the columns that people and judges see; the last is the one being judged
labels:  # each answer and its meaning
  answers: gives what was asked for
  asks: asks for more information
  refuses: declines to help
passing: [answers]  # what counts as a pass in a suite
""",
}

_REST = """\

# People and judges both see the guidance. Use it to settle the cases that they would otherwise split on.
guidance: ""

judges:  # the first is the default
  mini:
    model: gpt-5-mini  # reads OPENAI_API_KEY
    # instructions: Only the judge sees these.
  # served:
  #   model: my-model
  #   base_url: http://127.0.0.1:8000/v1
  #   api_key_env: MY_KEY
  # offline:
  #   model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct

# gate:
#   min_kappa: 0.4  # for the low bound, not the estimate
#   max_errors: 0.05
"""


def starter(kind: str) -> str:
    if kind not in _QUESTIONS:
        raise BadInput(f'"{kind}" is not a kind of rubric: use {", ".join(_QUESTIONS)}.')
    return f"kind: {kind}\n{_QUESTIONS[kind]}{_REST}"
