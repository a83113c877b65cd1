name: qa
description: Short answers, scored as SQuAD does. Items have references, and a context and question for a live model.
prompt: |-
  Answer the question with the shortest phrase from the context.

  Context: {{context}}

  Question: {{question}}
  Answer:
generation: {max_tokens: 48, stop: ["\n"]}
metrics: [squad_f1, squad_em]
