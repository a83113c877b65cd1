# The American Invitational Mathematics Examination of 2024, papers I and II.
# Protocol: no examples, and the mean of four samples of each problem, as MathArena takes. The
# interval is over the problems. The instruction is the one that Qwen's evaluations use.
# lm-evaluation-harness's aime24 takes one greedy answer, with no instruction, and compares texts.
name: aime24
description: The 30 AIME problems of 2024; the mean of 4 samples of each.
private: true  # the problems belong to the Mathematical Association of America
data:
  url: https://raw.githubusercontent.com/QwenLM/Qwen2.5-Math/a45202bd16f1ec06f433442dc1152d0074773465/evaluation/data/aime24/test.jsonl
  sha256: af2b8bd2aa911b6333ad0df32f3ca05c7ae8ed10f1731f4372c8ae26990bf7ac
  files: test.jsonl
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
