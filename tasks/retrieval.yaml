name: retrieval
description: Ranked lists against the relevant documents, as trec_eval scores them. Items have relevant, and a query for a live service.
prompt: "{{query}}"
extract: list
metrics: [ndcg@10, map, mrr, precision@10, recall@10]
