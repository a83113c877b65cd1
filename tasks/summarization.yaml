name: summarization
description: Summaries against references, by ROUGE. Items have a reference, and a document for a live model.
prompt: |-
  Summarise this document in a few sentences.

  {{document}}

  Summary:
generation: {max_tokens: 256}
metrics: [rougeLsum, rouge1, rouge2, rougeL]
