# The server reads this file again when it changes.
# /usr/share/doc/assay/docs/operations.md lists the keys.
tenants:
  - name: default
