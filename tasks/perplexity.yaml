name: perplexity
description: How well a model predicts any text. A text file is one document; in JSON or CSV, each `text` is one.
text: text
# Bits per byte ranks the board, because it compares across tokenisers.
metrics: [bits_per_byte, perplexity, word_perplexity, byte_perplexity, cross_entropy]
