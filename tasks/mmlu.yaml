# MMLU: Hendrycks et al., "Measuring Massive Multitask Language Understanding" (2021).
# Protocol: lm-evaluation-harness's mmlu with --num_fewshot 5, where that tool's default is none. A
# header names the subject, its five examples follow, and the letters A to D are weighed. Accuracy
# pools all items. A chat model gets the header as its system prompt, and answers with a letter.
name: mmlu
description: 14,042 multiple-choice questions in 57 subjects, with 5 examples each.
data:
  url: hf://datasets/cais/mmlu@c30699e8356da336a370243923dbaf21066bb9fe/all/test-00000-of-00001.parquet
  sha256: 74a41822ce7d3def56e1682f958469c04642a5336a5ce912fa375fdb90fb25d7
  # For --data with the authors' folder, which holds test/ and dev/.
  files: test/*_test.csv
  columns: [question, A, B, C, D, answer]
  # These make the same item of a row in either layout, so that their runs share a board.
  fields:
    file: .subject // $file
    subject: .file | split("_") | join(" ")
    trimmed: |-
      .question // error("an MMLU item needs a question")
      | if .[:1] + .[-1:] | test("\\s") then sub("\\A\\s+"; "") | sub("\\s+\\z"; "") else . end
    choices: .choices // [.A, .B, .C, .D]
    A: .choices[0]
    B: .choices[1]
    C: .choices[2]
    D: .choices[3]
    answer: '{"0": "A", "1": "B", "2": "C", "3": "D"}[.answer | tostring] // .answer'
reference: answer
group: file
system: The following are multiple choice questions (with answers) about {{subject}}.
prompt: |-
  {{trimmed}}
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
  data:
    url: hf://datasets/cais/mmlu@c30699e8356da336a370243923dbaf21066bb9fe/all/dev-00000-of-00001.parquet
    sha256: 2b19bde1ed8ca6b482fb283abc90e8e0d9d228947029c0b91795d64b28b3bc3f
    files: dev/*_dev.csv
    columns: [question, A, B, C, D, answer]
  same: file
  fixed: true  # a subject has no sixth example to put in the place of one that is an item too
metrics: [accuracy, acc_norm]
