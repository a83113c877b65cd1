# ARC-Challenge: Clark et al., "Think you have Solved Question Answering? Try ARC" (2018).
# Protocol: lm-evaluation-harness's arc_challenge, with no examples. Each choice's text is weighed after
# the question, and acc_norm divides by its characters. With --num-fewshot the examples are the first
# of the training set, where that tool draws them at random. A chat model answers with a letter.
name: arc-challenge
description: 1,172 school science questions from ARC's challenge set, by the likeliest choice.
data:
  url: hf://datasets/allenai/ai2_arc@210d026faf9955653af8916fad021475a3f00453/ARC-Challenge/test-00000-of-00001.parquet
  sha256: 62f03257e737aed263f55c6abf87c7bb0028a44a6bdd2a26eb1279eb42c1d1e9
  files: ARC-Challenge/test-00000-of-00001.parquet
reference: answerKey
prompt: |-
  Question: {{question}}
  Answer:
chat_prompt: |-
  Question: {{question}}
  {{lettered_choices}}
  Answer with the letter of the right choice.
# Some items label their choices with digits from 1.
choices: {list: choices.text, labels: choices.label, separator: " "}
fewshot:
  count: 0
  data:
    url: hf://datasets/allenai/ai2_arc@210d026faf9955653af8916fad021475a3f00453/ARC-Challenge/train-00000-of-00001.parquet
    files: ARC-Challenge/train-00000-of-00001.parquet
metrics: [accuracy, acc_norm]
