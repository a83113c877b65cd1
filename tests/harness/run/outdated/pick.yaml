data: i.jsonl
prompt: "{{q}}"
choices: choices
metrics: [accuracy]
