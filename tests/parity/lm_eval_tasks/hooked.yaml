task: hooked
include: _common.yml
dataset_kwargs: {data_files: {test: quiz.jsonl}}
output_type: generate_until
process_docs: !function hooks.shuffled
doc_to_text: !function hooks.prompt
doc_to_target: text
process_results: !function hooks.mark
generation_kwargs: {until: ["\n"], max_gen_toks: 15}
metric_list:
  - {metric: words_kept, aggregation: !function hooks.share, higher_is_better: true}
  - {metric: words_lost, aggregation: mean, higher_is_better: false}
  - {metric: length, aggregation: median, higher_is_better: true}
  - {metric: short_and_right, aggregation: mean, higher_is_better: true}
