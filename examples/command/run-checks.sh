#!/bin/sh
# Runs the checks that Assay names, and reports them as JUnit XML.
{
  echo '<testsuite>'
  while read -r check; do
    if sh "checks/$check" >&2 </dev/null; then
      echo "<testcase name=\"$check\"/>"
    else
      echo "<testcase name=\"$check\"><failure message=\"exit code $?\"/></testcase>"
    fi
  done <"$ASSAY_TEST_LIST"
  echo '</testsuite>'
} >"$XML_OUTPUT_FILE"
