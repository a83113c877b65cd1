# IFEval: Zhou et al., "Instruction-Following Evaluation for Large Language Models" (2023).
# Apache 2.0 licence.
# The authors' protocol: no examples, greedy, and their 25 checks, strict and loose.
# lm-evaluation-harness has the same prompts and limit. Here reasoning is set apart and gets more
# tokens; "#" and "!" are counted where it counts a random letter; and languages and sentences are
# told by other means, with no chance in them. docs/ifeval.md says how much that changes.
name: ifeval
description: 541 prompts with instructions that a program can check, such as "use no commas".
data:
  url: https://raw.githubusercontent.com/google-research/google-research/26d8ccdab6fec61b5c83ad6327ea8bda9e580288/instruction_following_eval/data/input_data.jsonl
  sha256: 67ffeee0fcb87c317c5b08a2de85557b4a7e96ada6178aa645b4954fe4b53d49
id: key
prompt: "{{prompt}}"
generation: {max_tokens: 1280}
scorers:
  ifeval: {ifeval: {}}
metrics:
  - ifeval.prompt_strict
  - ifeval.instruction_strict
  - ifeval.prompt_loose
  - ifeval.instruction_loose
