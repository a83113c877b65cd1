name: translation
description: Translations against references, by BLEU and chrF. Items have a reference, and a source and target_language for a live model.
prompt: |-
  Translate this text into {{target_language}}. Reply with the translation alone.

  {{source}}

  Translation:
generation: {max_tokens: 512}
metrics: [bleu, chrf, chrf++]
