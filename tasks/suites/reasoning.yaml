name: reasoning
description: "Models that think before they answer, sampled at temperature 0.6 and top-p 0.95."
# Greedy decoding sends many such models round in circles.
temperature: 0.6
top_p: 0.95
# gpqa-diamond is left out because its download is gated.
tasks: [math-500, aime24, aime25, aime26, mmlu-pro]
