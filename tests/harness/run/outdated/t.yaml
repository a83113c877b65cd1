data: i.jsonl
prompt: "{{q}}"
generation: {stop: ["\n"]}
metrics: [squad_f1]
