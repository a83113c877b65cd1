data: i.jsonl
prompt: "{{q}}"
judge: {rubric: "Grade {{output}}", scale: [0, 1]}
metrics: [judge_score]
