task: last_word
include: _common.yml
dataset_kwargs: {data_files: {test: quiz.jsonl}}
output_type: loglikelihood
doc_to_text: text
doc_to_target: " {{choices[0]}}"
metric_list:
  - {metric: perplexity, aggregation: perplexity, higher_is_better: false}
  - {metric: acc}
