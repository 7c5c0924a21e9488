suites:
  shop:
    command: python3 -m pytest tests
    shards: 2
    testTimeout: 30s
