apiVersion: v2
name: assay
description: Shared test execution and certification platform
type: application
# ./dev package sets both to the program's version.
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
