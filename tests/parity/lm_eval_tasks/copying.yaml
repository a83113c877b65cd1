task: copying
include: _common.yml
dataset_kwargs: {data_files: {test: quiz.jsonl}}
output_type: generate_until
doc_to_text: "Repeat: {{text}}\n"
doc_to_target: text
generation_kwargs: {until: ["\n"]}
metric_list: [{metric: bleu}, {metric: chrf}, {metric: ter}]
