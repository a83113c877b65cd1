name: base
description: "Pretrained models, by log-probabilities and worked examples, with --api completions."
api: completions
tasks: [arc-easy, arc-challenge, hellaswag, winogrande, lambada, mmlu, gsm8k]
