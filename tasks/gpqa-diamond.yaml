# GPQA Diamond: Rein et al., "GPQA: A Graduate-Level Google-Proof Q&A Benchmark" (2023).
# The set is gated: accept its terms on Hugging Face, and log in or set HF_TOKEN.
# Protocol: that of simple-evals, with no examples, shuffled choices, reasoning, and a last line
# "Answer: X". Here each item has one fixed order and one greedy answer, and the last letter counts.
# lm-evaluation-harness's gpqa_diamond_cot_zeroshot words and shuffles otherwise, and its other
# variants weigh the letters without reasoning.
name: gpqa-diamond
description: 198 graduate science questions; reasoning, then the letter of a shuffled choice.
private: true  # the authors ask that no item appear online
data:
  url: hf://datasets/Idavidrein/gpqa/gpqa_diamond.csv
  sha256: 41d1213cd7a4998605a26c2798500652572007161b3a92817ba46b35befcd305
  files: gpqa_diamond.csv
  fields:
    # White space around a choice could betray it.
    options: >-
      [.["Correct Answer", "Incorrect Answer 1", "Incorrect Answer 2", "Incorrect Answer 3"]
       // error("a GPQA item needs a Correct Answer and Incorrect Answer 1 to 3")
       | tostring | gsub("\\A\\s+|\\s+\\z"; "")]
    right: "0"
reference: right
prompt: |-
  Question: {{Question}}

  {{lettered_choices}}

  Think step by step. Then end with a line of the form "Answer: X", where X is A, B, C or D.
choices: {list: options, reference: index, shuffle: true, generate: true, line: "{{letter}}) {{choice}}"}
generation: {max_tokens: 4096, reasoning_tokens: 32768}
metrics: [accuracy]
