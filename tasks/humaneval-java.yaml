# HumanEval-X (Zheng et al., 2023), from THUDM/CodeGeeX under the Apache 2.0 licence.
name: humaneval-java
description: HumanEval's 164 problems in Java
data:
  url: https://raw.githubusercontent.com/THUDM/CodeGeeX/2838420b7b4492cf3d16bce5320e26e65960c9e2/codegeex/benchmark/humaneval-x/java/data/humaneval_java.jsonl.gz
  sha256: 276f36db2eb7aeb864f36a19a2f4e1bb2460fb6e22ff100f0b5bedabe3799967
id: task_id
prompt: "{{prompt}}"
chat_prompt: |
  Complete this Java code. Reply with all of it in one code block.

  ```java
  {{prompt}}```
generation:
  max_tokens: 1024
  stop: ["\n}"] # extraction closes the braces
tests:
  language: java
  starter: "{{prompt}}"
  program: |
    {{code}}
    {{test}}
  solution: "{{canonical_solution}}"
