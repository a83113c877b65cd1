name: code
description: "Writing and reading Python, tested in the sandbox."
tasks: [humaneval-plus, mbpp-plus, cruxeval-input, cruxeval-output]
