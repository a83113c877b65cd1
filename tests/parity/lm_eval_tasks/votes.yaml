task: votes
include: sums.yaml
repeats: 3
generation_kwargs: {until: ["\n\n"], max_gen_toks: 12, do_sample: true, temperature: 0.5, top_k: 7}
filter_list:
  - name: maj@3
    filter:
      - {function: regex, regex_pattern: '(\d+)'}
      - {function: majority_vote}
      - {function: take_first}
