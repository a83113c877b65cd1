# The American Invitational Mathematics Examination of 2026, papers I and II.
# Protocol: no examples, and the mean of four samples of each problem, as MathArena takes. The
# interval is over the problems. The instruction is the one that Qwen's evaluations use.
# lm-evaluation-harness 0.4.13 lacks this year; for others it takes one greedy answer.
name: aime26
description: The 30 AIME problems of 2026; the mean of 4 samples of each.
private: true  # the problems belong to the Mathematical Association of America
data:
  url: hf://datasets/math-ai/aime26@79037aebdb6580008fb960d17cb21fd3099083e3/aime2026.jsonl
  sha256: 52822957957a3f577d1e9706c36a66a8108a3f99b6aff424cfb72dff0094a9ee
  files: aime2026.jsonl
  # Copies name their columns in several ways, and some end the problem with the instruction.
  fields:
    statement: >-
      .problem // .Problem // .question // .prompt // error("an AIME item needs a problem")
      | sub("\\s*Please reason step by step.*"; "")
    gold: .answer // .Answer // error("an AIME item needs an answer")
reference: gold
prompt: |-
  Problem: {{statement}}
  Please reason step by step, and put your final answer within \boxed{}.
  Solution:
chat_prompt: |-
  {{statement}}
  Please reason step by step, and put your final answer within \boxed{}.
generation:
  n_samples: 4
  temperature: 0.6
  top_p: 0.95
  max_tokens: 8192
  reasoning_tokens: 32768
  stop: ["\nProblem:"]
metrics: [math_match]
