kind: binary
question: Is the output right?
fields: [input, output]  # the columns that people and judges see; the last is the one being judged
# "Yes" to the question is pass, and "no" is fail.

# People and judges both see the guidance. Use it to settle the cases that they would otherwise split on.
guidance: ""

# gate:
#   min_kappa: 0.4  # for the low bound, not the estimate
#   max_errors: 0.05

judges:  # the first is the default
  model:
    model: scripted
    base_url: http://127.0.0.1:8000/v1
