task: sums
include: _common.yml
dataset_kwargs: {data_files: {test: sums.jsonl, train: examples.jsonl}}
description: "Work out each sum.\n\n"
training_split: train
num_fewshot: 3
output_type: generate_until
doc_to_text: "Question: What is {{a}} + {{b}}?\nAnswer:"
doc_to_target: "{{a + b}}"
generation_kwargs: {until: ["Question:", "\n\n"], max_gen_toks: 12}
filter_list:
  - name: strict
    filter: [{function: regex, regex_pattern: 'It is (\d+)'}, {function: take_first}]
  - name: last-number
    filter: [{function: regex, regex_pattern: '(\d+)', group_select: -1}, {function: take_first}]
metric_list: [{metric: exact_match, aggregation: mean, higher_is_better: true}]
