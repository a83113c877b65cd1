# MMLU-Pro: Wang et al., "MMLU-Pro: A More Robust and Challenging Multi-Task Language
# Understanding Benchmark" (2024).
# Protocol: the authors', with five worked examples of the item's category, their instruction, one
# greedy answer, and accuracy over all items. The last declared letter counts, and none is guessed.
# lm-evaluation-harness's mmlu_pro allows 2,048 tokens and takes the first "answer is (X)".
name: mmlu-pro
description: 12,032 questions with up to 10 choices, after 5 worked examples; reasoning, then a letter.
data:
  url: hf://datasets/TIGER-Lab/MMLU-Pro@b189ec765aa7ed75c8acfea42df31fdae71f97be/data/test-00000-of-00001.parquet
  sha256: 0e24a191921c2f453518a537a8b2117bd137e7714d4ef1565e9ba06c1ecb9ad8
  files: data/test-00000-of-00001.parquet
  fields:
    # White space around a choice could betray it, and "N/A" only pads the end of a list.
    shown: >-
      .options // error("an MMLU-Pro item needs a list of options")
      | map(gsub("\\A\\s+|\\s+\\z"; "")) | until(.[-1] != "N/A"; .[:-1])
    steps: '.cot_content // "" | sub("^A: Let.s think step by step\\.\\s*"; "")'
id: question_id
reference: answer
group: category
system: >-
  The following are multiple choice questions (with answers) about {{category}}. Think step by step
  and then finish your answer with "the answer is (X)" where X is the correct letter choice.
prompt: |-
  Question:
  {{question}}
  Options:
  {{lettered_choices}}
  Answer: Let's think step by step.
# The same words. It keeps the stop below from cutting a chat reply that restates the question.
chat_prompt: |-
  Question:
  {{question}}
  Options:
  {{lettered_choices}}
  Answer: Let's think step by step.
choices: {list: shown, reference: letter, generate: true}
fewshot:
  count: 5
  same: category
  answer: "{{steps}}"
  data:
    url: hf://datasets/TIGER-Lab/MMLU-Pro@b189ec765aa7ed75c8acfea42df31fdae71f97be/data/validation-00000-of-00001.parquet
    sha256: 139423c23722e480c807ac4a191409a710cfce4eba744c1d641cf88e730e2078
    files: data/validation-00000-of-00001.parquet
generation: {max_tokens: 4096, reasoning_tokens: 32768, stop: ["\nQuestion:"]}
metrics: [accuracy]
