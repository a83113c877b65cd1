data: i.jsonl
prompt: "{{q}}"
extract: boxed
metrics: [exact_match]
