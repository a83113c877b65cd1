# An example: BERTScore and METEOR by their reference packages, on the made-up summaries.
# A scorer has no network, so fetch what they need first, in a copy of the examples:
#
#   python3 -m venv venv && venv/bin/pip install bert-score nltk
#   venv/bin/hf download FacebookAI/roberta-large config.json model.safetensors merges.txt \
#       vocab.json tokenizer.json tokenizer_config.json --local-dir models/roberta-large
#   venv/bin/python -m nltk.downloader -d nltk_data wordnet
#   assay run task.yaml --outputs ../summaries/outputs/*.jsonl --python venv/bin/python
name: example-reference-packages
description: Short summaries of a town's notices, scored by meaning.
data: ../summaries/items.jsonl
prompt: |-
  Summarise this notice in two sentences.

  {{document}}

  Summary:
generation: {max_tokens: 100}
scorers:
  bertscore: {python: "bertscore.py:score", files: [models]}
  meteor: {python: "meteor.py:score", files: [nltk_data]}
metrics: [bertscore.f1, bertscore.precision, bertscore.recall, meteor]
