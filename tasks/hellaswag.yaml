# HellaSwag: Zellers et al., "HellaSwag: Can a Machine Really Finish Your Sentence?" (2019).
# Protocol: lm-evaluation-harness's hellaswag, on the validation set with no examples. Each ending is
# weighed after the activity and the context, without wikiHow's tags. Papers mostly quote acc_norm,
# which divides by the ending's characters. A chat model answers with a letter.
# That tool draws examples at random, where --num-fewshot takes the first. It also changes the case of
# letters beyond ASCII in ctx_b, and its acc_norm never picks an ending that was nothing but tags.
name: hellaswag
description: 10,042 everyday scenes, by the likeliest of four endings.
private: true  # the authors' own copy was taken down for copyright
data:
  url: hf://datasets/Rowan/hellaswag@218ec52e09a7e7462a5400043bb9a69a41d06b76/data/validation-00000-of-00001.parquet
  sha256: 899813071e1e95efafec90f856e1987d2150fa4d020fc005df6962c259f660cd
  files: data/validation-00000-of-00001.parquet
  fields:
    cleaned: |-
      def swap($old; $new): if contains($old) then split($old) | join($new) else . end;
      # Patterns are slow in jq, so they are kept for the texts that need them.
      def trimmed: if .[:1] + .[-1:] | test("\\s") then sub("\\A\\s+"; "") | sub("\\s+\\z"; "") else . end;
      def untagged:
        if contains("[") | not then . elif contains("\n") then gsub("\\[.*?\\]"; "")
        else split("]") | (.[:-1] | map(if contains("[") then split("[")[0] else . + "]" end) | add) + .[-1] end;
      def clean: trimmed | swap(" [title]"; ". ") | untagged | swap("  "; " ");
      def capital: (.[:1] | ascii_upcase) + (.[1:] | ascii_downcase);
      if .ctx_a and .activity_label then . else error("a HellaSwag item needs activity_label and ctx_a") end
      | {scene: ("\(.activity_label): \(.ctx_a) \(.ctx_b // "" | capital)" | clean),
         endings: (.endings | map(clean))}
reference: label
prompt: "{{cleaned.scene}}"
chat_prompt: |-
  Which ending continues this text best?

  {{cleaned.scene}}

  {{lettered_choices}}
  Answer with the letter of the right choice.
choices: {list: cleaned.endings, reference: index, separator: " "}
fewshot:
  count: 0
  data:
    url: hf://datasets/Rowan/hellaswag@218ec52e09a7e7462a5400043bb9a69a41d06b76/data/train-00000-of-00001.parquet
    files: data/train-00000-of-00001.parquet
metrics: [accuracy, acc_norm]
