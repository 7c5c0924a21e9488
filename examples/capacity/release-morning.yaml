# Three teams submit their regressions at 09:00, just as pre-merge runs go from one every five
# minutes to three a minute. Try it with:  assay simulate release-morning.yaml --html curve.html
name: pending pods
from: "08:00"
until: "12:00"
seeds: 20

# No pre-merge run has waited over a minute. The other two conditions are off.
objective: {maxWait: 60s, window: 5m, minResultsPerMinute: 0, maxInfrastructureFailures: 100%}

# With no `tenants`, the teams share the group's 3,200 CPUs, so quota does not bind.
clusters:
  - name: shared
    groups: [{nodes: "5:200:shards", cpu: 16, memory: 64Gi}]
    delays: {registration: 180s, imagePull: 45s}
    scaleDown: {unneededFor: 10m, afterAdd: 0s}
    trigger: pendingPods
    leadTime: 4m
    buffer: {shard: {cpu: 2, memory: 4Gi}}

loads:
  - tenants: [payments, accounts, mobile]
    urgency: release
    shards: 40
    shardTime: 20m
    resources: {cpu: 2, memory: 4Gi}
    at: "09:00"
  - tenants: [payments, accounts, mobile]
    urgency: premerge
    shards: 8
    shardTime: 3m
    resources: {cpu: 2, memory: 4Gi}
    arrivals:
      - {rate: 1/5m}
      - {at: "09:00", rate: 3/m}
      - {at: "10:00", rate: 1/5m}

variants:
  - {name: plan, trigger: plan}
  - name: plan with timetable
    like: plan
    # The regressions' 120 shards, and 3 runs a minute of 8 shards for 3 minutes.
    timetable:
      - {at: "09:00", for: 20m, shards: 192}
      - {at: "09:00", for: 1h, shards: 72}
  # The trade-off: more room for arrivals costs node-hours.
  - {name: "timetable, headroom 0", like: plan with timetable, headroom: 0}
  - {name: "timetable, headroom 0.5", like: plan with timetable, headroom: 0.5}
  - {name: "timetable, headroom 2", like: plan with timetable, headroom: 2}
  - {name: "pending pods, 32 spare", spare: 32}
  - {name: "pending pods, 128 spare", spare: 128}
  # Kubernetes' default scheduler spreads pods, which keeps nodes from falling idle.
  - {name: "pending pods, spread", scheduler: spread}
  - {name: "timetable, spread", like: plan with timetable, scheduler: spread}
