data: i.jsonl
prompt: "{{q}}"
reference: answer
fewshot: {examples: [{q: 0 + 0, answer: 0}]}
generation: {stop: "\nQuestion:"}
judge: {rubric: "Is {{output}} the same as {{reference}}?", scale: [0, 1]}
metrics: [judge_score]
