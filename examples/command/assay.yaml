suites:
  listed:                 # sharded by duration
    list: ls checks
    command: ./run-checks.sh
  smoke:                  # one test, judged by its exit code
    command: test -x run-checks.sh
    report: none
