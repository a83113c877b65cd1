task: quiz
include: _common.yml
dataset_kwargs: {data_files: {test: quiz.jsonl}}
output_type: multiple_choice
doc_to_text: "{{text}}\nWhich? "
target_delimiter: ""
doc_to_choice: choices
doc_to_target: label
metric_list:
  - {metric: acc}
  - {metric: acc_norm}
  - {metric: exact_match}
  - {metric: f1}
  - {metric: mcc}
  - {metric: brier_score}
