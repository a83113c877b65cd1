# An example. The notices, references and outputs are made up, and were written by a model.
name: example-summaries
description: Short summaries of a town's notices.
data: items.jsonl
group: topic
prompt: |-
  Summarise this notice in two sentences.

  {{document}}

  Summary:
generation: {max_tokens: 100}
metrics: [rougeLsum, rouge1, rouge2]
