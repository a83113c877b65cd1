# HumanEval-X (Zheng et al., 2023), from THUDM/CodeGeeX under the Apache 2.0 licence.
name: humaneval-js
description: HumanEval's 164 problems in JavaScript
data:
  url: https://raw.githubusercontent.com/THUDM/CodeGeeX/2838420b7b4492cf3d16bce5320e26e65960c9e2/codegeex/benchmark/humaneval-x/js/data/humaneval_js.jsonl.gz
  sha256: fe5d467f2c1a027b3f6f18d3729aca01f6458c1de2e2d1292a019c5aa9bed424
id: task_id
prompt: "{{prompt}}"
chat_prompt: |
  Complete this JavaScript code. Reply with all of it in one code block.

  ```javascript
  {{prompt}}```
generation:
  max_tokens: 1024
  stop: ["\n}"] # extraction closes the braces
tests:
  language: javascript
  starter: "{{prompt}}"
  program: |
    {{code}}
    {{test}}
  solution: "{{canonical_solution}}"
