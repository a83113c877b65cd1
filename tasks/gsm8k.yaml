# GSM8K: Cobbe et al., "Training Verifiers to Solve Math Word Problems" (2021). MIT licence.
name: gsm8k
description: 1,319 school maths problems, with 5 worked examples; the final number is compared.
data:
  url: https://raw.githubusercontent.com/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data/test.jsonl
  sha256: 3730d312f6e3440559ace48831e51066acaca737f6eabec99bccb9e4b3c39d14
  files: test.jsonl
reference: answer
prompt: |-
  Question: {{question}}
  Answer:
# The same words. It keeps the stop below from cutting a chat reply that restates the question.
chat_prompt: |-
  Question: {{question}}
  Answer:
fewshot:
  count: 5
  data:
    url: https://raw.githubusercontent.com/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data/train.jsonl
    sha256: 17f347dc51477c50d4efb83959dbb7c56297aba886e5544ee2aaed3024813465
    files: train.jsonl
generation: {max_tokens: 512, stop: ["\nQuestion:"]}
extract: number
metrics: [exact_match]
