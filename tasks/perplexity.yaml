name: perplexity
description: How well a model predicts any text. Each item is a document, in `text` or on a line of its own.
text: text
# Bits per byte ranks the board, because it compares across tokenisers.
metrics: [bits_per_byte, perplexity, word_perplexity, byte_perplexity, cross_entropy]
