# LAMBADA: Paperno et al., "The LAMBADA dataset" (2016), in OpenAI's edition.
# Protocol: lm-evaluation-harness's lambada_openai, with no difference. A passage is split at its last
# space. An item is right when every token of the last word is the likeliest, and perplexity is per
# last word. It needs a server that can score a prompt, so hosted chat models are refused.
name: lambada
description: The last word of 5,153 passages from novels, by its log-probabilities.
data:
  url: hf://datasets/EleutherAI/lambada_openai@900124bf3b8235c6daf21033af9948b3f07346c4/data/lambada_test.jsonl
  sha256: 4aa8d02cd17c719165fc8a7887fddd641f43fcafa4b1c806ca8abc31fabdb226
  files: data/lambada_test.jsonl
  fields:
    halves: |-
      .text // "" | split(" ")
      | if length < 2 then error("a LAMBADA item needs a text of several words") else . end
      | {before: (.[:-1] | join(" ")), word: (" " + .[-1])}
prompt: "{{halves.before}}"
continuation: halves.word
metrics: [accuracy, perplexity]
