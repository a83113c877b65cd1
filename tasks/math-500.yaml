# MATH-500: the problems of MATH (Hendrycks et al., 2021) that Lightman et al. (2023) tested on.
# Protocol: no examples, one greedy answer in a box, compared with the reference as mathematics.
# The instruction is the one that Qwen's evaluations use.
# lm-evaluation-harness's minerva_math500 gives four examples and 256 tokens, and has other graders.
name: math-500
description: 500 competition maths problems; the boxed answer is compared as mathematics.
private: true  # MATH has been the subject of a copyright notice
data:
  url: hf://datasets/HuggingFaceH4/MATH-500@6e4ed1a2a79af7d8630a6b768ec859cb5af4d3be/test.jsonl
  sha256: 35dc41080a3680858b27fa7e0533d2d547825316fc5dafe5d316f4ccc5a06132
  files: test.jsonl
id: unique_id
reference: answer
group: subject
prompt: |-
  Problem: {{problem}}
  Please reason step by step, and put your final answer within \boxed{}.
  Solution:
chat_prompt: |-
  {{problem}}
  Please reason step by step, and put your final answer within \boxed{}.
generation: {max_tokens: 4096, reasoning_tokens: 32768, stop: ["\nProblem:"]}
metrics: [math_match]
