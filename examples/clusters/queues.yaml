# assay cluster import examples/clusters/queues.yaml
apiVersion: kueue.x-k8s.io/v1beta1
kind: ClusterQueue
metadata: {name: team-payments}
spec:
  cohort: shared
  preemption: {reclaimWithinCohort: Any, withinClusterQueue: LowerPriority}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - name: default
          resources:
            - {name: cpu, nominalQuota: 200, borrowingLimit: 100}
            - {name: memory, nominalQuota: 800Gi}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: team-search}
spec:
  cohortName: shared
  fairSharing: {weight: 500m}
  resourceGroups:
    - coveredResources: [cpu, memory]
      flavors:
        - {name: spot, resources: [{name: cpu, nominalQuota: 60}, {name: memory, nominalQuota: 240Gi}]}
        - {name: reserved, resources: [{name: cpu, nominalQuota: "40"}, {name: memory, nominalQuota: 160Gi}]}
