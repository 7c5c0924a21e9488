# assay whatif admission release-morning.yaml
queues:
  - name: payments
    cohort: shared
    quotas: {cpu: {nominalQuota: 40}}
    preemption:
      reclaimWithinCohort: Any
      borrowWithinCohort: {policy: LowerPriority}
  - {name: search, cohort: shared, quotas: {cpu: {nominalQuota: 20}}}
  - {name: mobile, cohort: shared, quotas: {cpu: {nominalQuota: 20}}}
running:
  - {name: payments-release, queue: payments, priority: 500, requests: {cpu: 40}}
  - {name: search-nightly, queue: search, priority: 100, requests: {cpu: 40}}
pending: {name: payments-premerge, queue: payments, priority: 900, requests: {cpu: 4}}
