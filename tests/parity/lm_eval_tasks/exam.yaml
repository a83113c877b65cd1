group: exam
task:
  - group: paper
    task: [part_1, blanks]
    aggregate_metric_list: [{metric: acc, weight_by_size: true}]
  - unprompted
aggregate_metric_list:
  - {metric: acc, weight_by_size: true}
  - {metric: acc_norm, weight_by_size: false}
