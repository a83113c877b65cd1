# The American Invitational Mathematics Examination of 2025, papers I and II.
# Protocol: no examples, and the mean of four samples of each problem, as MathArena takes. The
# interval is over the problems. The instruction is the one that Qwen's evaluations use.
# lm-evaluation-harness's aime25 takes one greedy answer, with no instruction, and compares texts.
name: aime25
description: The 30 AIME problems of 2025; the mean of 4 samples of each.
private: true  # the problems belong to the Mathematical Association of America
data:
  url: hf://datasets/math-ai/aime25@563bb8404243c5f09de6ec262f2db674fe5bce9b/test.jsonl
  sha256: b4e273c02d3e7fe1b74b59eae768fc8230bfb0f79539890cb56f4361caac0331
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
