task: blanks
include: _common.yml
dataset_kwargs: {data_files: {test: blanks.jsonl}}
output_type: multiple_choice
doc_to_text: label
doc_to_choice: choices
doc_to_target: text
metric_list: [{metric: acc}, {metric: acc_norm}]
