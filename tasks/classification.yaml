name: classification
description: Predicted labels against true ones. Items have a label, and a text for a live model (name the labels in --system).
prompt: |-
  Classify this text. Reply with the label alone.

  Text: {{text}}
  Label:
generation: {max_tokens: 16, stop: ["\n"]}
metrics: [accuracy, f1_macro, kappa]
