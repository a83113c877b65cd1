task: part_1
include: quiz.yaml
doc_to_text: text
target_delimiter: " "
