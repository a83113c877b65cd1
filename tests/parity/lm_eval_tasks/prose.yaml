task: prose
include: _common.yml
dataset_kwargs: {data_files: {test: prose.jsonl}}
output_type: loglikelihood_rolling
doc_to_text: ""
doc_to_target: text
metric_list: [{metric: word_perplexity}, {metric: byte_perplexity}, {metric: bits_per_byte}]
