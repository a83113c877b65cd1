# ARC-Easy: Clark et al., "Think you have Solved Question Answering? Try ARC" (2018).
# Protocol: lm-evaluation-harness's arc_easy, with no examples. Each choice's text is weighed after
# the question, and acc_norm divides by its characters. With --num-fewshot the examples are the first
# of the training set, where that tool draws them at random. A chat model answers with a letter.
name: arc-easy
description: 2,376 school science questions from ARC's easy set, by the likeliest choice.
data:
  url: hf://datasets/allenai/ai2_arc@210d026faf9955653af8916fad021475a3f00453/ARC-Easy/test-00000-of-00001.parquet
  sha256: 4160597d618ae851c7eb04e281574f3f654776216ac6b6641588d64527b47177
  files: ARC-Easy/test-00000-of-00001.parquet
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
    url: hf://datasets/allenai/ai2_arc@210d026faf9955653af8916fad021475a3f00453/ARC-Easy/train-00000-of-00001.parquet
    files: ARC-Easy/train-00000-of-00001.parquet
metrics: [accuracy, acc_norm]
