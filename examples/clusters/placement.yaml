# assay whatif placement examples/clusters/placement.yaml
clusters:
  - {name: east, taints: [{key: team, value: payments, effect: NoSchedule}]}
  - {name: west}
  - {name: lab, taints: [{key: slow, effect: NoSchedule}]}
placement:
  clusterAffinity: {exclude: [west]}
  clusterTolerations: [{key: team, operator: Equal, value: payments}]
