# WinoGrande: Sakaguchi et al., "An Adversarial Winograd Schema Challenge at Scale" (2019).
# Protocol: lm-evaluation-harness's winogrande, on the validation set with no examples. Each option
# fills the blank, and only the rest of the sentence is weighed. A chat model answers with a letter.
# That tool draws examples at random, where --num-fewshot takes the first of the training set.
name: winogrande
description: 1,267 sentences with a blank, by the option that makes the rest likeliest.
data:
  url: hf://datasets/allenai/winogrande@01e74176c63542e6b0bcb004dcdea22d94fb67b5/winogrande_xl/validation-00000-of-00001.parquet
  sha256: f9d914d1818c0aba98cabdf8af2bc4bd943c462b9c5e7062647e05c2ce3315d1
  files: winogrande_xl/validation-00000-of-00001.parquet
  fields:
    halves: |-
      .sentence // "" | split("_")
      | if length < 2 then error("a WinoGrande item needs a sentence with _ for its blank") else . end
      | {before: .[0], after: (" " + (.[1:] | join("_") | sub("\\A\\s+"; "") | sub("\\s+\\z"; "")))}
reference: answer
prompt: "{{halves.before}}"
continuation: halves.after
chat_prompt: |-
  Which option fills the blank (_) in this sentence?

  {{sentence}}

  {{lettered_choices}}
  Answer with the letter of the right choice.
choices: {list: ["{{option1}}", "{{option2}}"], reference: index_from_1, separator: ""}
fewshot:
  count: 0
  data:
    url: hf://datasets/allenai/winogrande@01e74176c63542e6b0bcb004dcdea22d94fb67b5/winogrande_xl/train-00000-of-00001.parquet
    files: winogrande_xl/train-00000-of-00001.parquet
metrics: [accuracy]
