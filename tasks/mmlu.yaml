# MMLU: Hendrycks et al., "Measuring Massive Multitask Language Understanding" (2021).
name: mmlu
description: Multiple choice by subject, with 5 examples. --data names the folder that holds test/ and dev/.
data: {files: "test/*_test.csv", columns: [question, A, B, C, D, answer]}
reference: answer
group: file
prompt: |-
  {{question}}
  A. {{A}}
  B. {{B}}
  C. {{C}}
  D. {{D}}
  Answer:
chat_prompt: |-
  {{question}}
  A. {{A}}
  B. {{B}}
  C. {{C}}
  D. {{D}}
  Answer with the letter of the right choice.
choices: [A, B, C, D]
fewshot:
  count: 5
  data: {files: "dev/*_dev.csv", columns: [question, A, B, C, D, answer]}
  same: file
generation: {max_tokens: 256}
metrics: [accuracy, acc_norm]
