name: chat
description: "Instruction-tuned models: following instructions, arithmetic, knowledge, code and tools."
tasks: [ifeval, gsm8k, mmlu-pro, humaneval, bfcl]
