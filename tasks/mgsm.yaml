# MGSM: Shi et al., "Language Models are Multilingual Chain-of-Thought Reasoners" (2022). CC BY 4.0.
# Protocol: that of simple-evals, with no examples, an instruction in the problem's language, and
# the number after that language's word for "Answer". The languages' scores are averaged. The
# instructions are assay's own and were written by a model; native speakers have not checked them.
# lm-evaluation-harness has a task for each language (mgsm_direct, mgsm_cot_native), with no
# instruction, and reads only the digits 0 to 9.
name: mgsm
description: 250 school maths problems in each of 11 languages; the mean of the languages.
reference: answer
group: language
group_prompts:
  bn:
    prompt: |-
      {{question}}

      ধাপে ধাপে সমাধান করুন। শেষ লাইনে "উত্তর:" লিখে তার পরে শুধু সংখ্যাটি লিখুন।
  de:
    prompt: |-
      {{question}}

      Löse die Aufgabe Schritt für Schritt. Schreibe in die letzte Zeile "Antwort:" und danach nur die Zahl.
  en:
    prompt: |-
      {{question}}

      Solve the problem step by step. On the last line, write "Answer:" and then only the number.
  es:
    prompt: |-
      {{question}}

      Resuelve el problema paso a paso. En la última línea, escribe "Respuesta:" y después solo el número.
  fr:
    prompt: |-
      {{question}}

      Résolvez le problème étape par étape. Sur la dernière ligne, écrivez "Réponse :" suivi du nombre seul.
  ja:
    prompt: |-
      {{question}}

      順を追って解いてください。最後の行には「答え:」に続けて数値だけを書いてください。
  ru:
    prompt: |-
      {{question}}

      Решите задачу по шагам. В последней строке напишите «Ответ:» и затем только число.
  sw:
    prompt: |-
      {{question}}

      Tatua swali hili hatua kwa hatua. Kwenye mstari wa mwisho, andika "Jibu:" kisha nambari pekee.
  te:
    prompt: |-
      {{question}}

      దశలవారీగా పరిష్కరించండి. చివరి పంక్తిలో "సమాధానం:" అని రాసి, ఆ తర్వాత సంఖ్యను మాత్రమే రాయండి.
  th:
    prompt: |-
      {{question}}

      จงแก้โจทย์ทีละขั้นตอน ในบรรทัดสุดท้ายให้เขียน "คำตอบ:" แล้วตามด้วยตัวเลขเท่านั้น
  zh:
    prompt: |-
      {{question}}

      请逐步解答。在最后一行写“答案:”，后面只写数字。
generation: {max_tokens: 2048}
extract: number
metrics: ["group_mean:exact_match"]
data:
  files: mgsm/mgsm_*.tsv
  columns: [question, answer]
  fields:
    language: .language // $file
  sources:
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_bn.tsv
      sha256: 6b00bc7cc635547e866989284afa924d789b5affa2eb8de623c385dd943ad977
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_de.tsv
      sha256: 4dfea30fede44b813e2e496f5f0534049e83c7cc8aed6e00600b30ec62053626
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_en.tsv
      sha256: 50021d0f28cc957edcb44e7806425b1c7fbd648ddcb9e0a8ec689d10e57d40fa
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_es.tsv
      sha256: 5bd27ebdf00140cec845c5298dc17715f5cd57d8edda6df1976db40bf3f0750a
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_fr.tsv
      sha256: 36207c1c03fd7cd3ea491441eb755408199f94e4a647851df531bbaedc99d606
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_ja.tsv
      sha256: 59a2b50debe77981fd784cb3b2bef1505e3abf2a37116dc9d7a366ab029b4637
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_ru.tsv
      sha256: 6bd30fd2e80c5bac23f566fb4ae0e6a55a19578401fbf9a01fb21beb3645fef8
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_sw.tsv
      sha256: 2bac828d77229e65d7c7197b1ad4a2cb5b1fe99b163f2cbdd66501de6a2115c4
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_te.tsv
      sha256: dd6b1452c244bb2e4ba254c01ea84137f80c1cefc57d69c23b0ed88b9c0f36b7
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_th.tsv
      sha256: f3932dc5ad8e9d0ea82b017adc1e1461dd647af861e7166d6741986602a0cfd6
    - url: https://raw.githubusercontent.com/google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm/mgsm_zh.tsv
      sha256: b2fa63151022370a0de1f4211c8c284eae74b0f5a3b003b1d5982c0d4a73f661
