# assay cluster install --config examples/clusters/platform.yaml --dry-run
runnerUrl: https://10.0.4.20:8443
runnerImage: registry.internal/assay:1
clusters:
  - {name: east, labels: {site: east}, kubernetes: {kubeconfig: east.kubeconfig, admission: kueue}}
  - {name: west, labels: {site: west}, kubernetes: {kubeconfig: west.kubeconfig}}
  - {name: lab, local: {cpu: 8, memory: 16Gi}, taints: [{key: slow, effect: NoSchedule}]}
taintPolicies:
  - name: network
    addOnConditions: [{conditionType: NetworkReady, operator: In, statusValues: ["False"]}]
    removeOnConditions: [{conditionType: NetworkReady, operator: In, statusValues: ["True"]}]
    taints: [{key: network-down, effect: NoExecute}]
imagePolicy:
  registries: [registry.internal]
  scan: {maxAge: 7d, maxSeverity: high}
environments:
  - {name: staging, destinations: ["10.2.0.0/16:443"]}
tenants:
  - name: team-payments
    homeCluster: east
    cohort: shared
    quotas: {cpu: {nominalQuota: 200, borrowingLimit: 100}, memory: {nominalQuota: 800Gi}}
    clusterQuotas: {lab: {cpu: {nominalQuota: 4}, memory: {nominalQuota: 8Gi}}}
  - {name: team-search, homeCluster: west, spillAfter: 5m}
