task: mixed
include: _common.yml
dataset_kwargs: {data_files: {test: quiz.jsonl}}
class: !function hooks.Mixed
output_type: generate_until
doc_to_text: "Repeat: {{text}}\n"
doc_to_target: text
metric_list:
  - {metric: copied, aggregation: mean, higher_is_better: true}
  - {metric: doubt, aggregation: mean, higher_is_better: false}
