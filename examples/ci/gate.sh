#!/bin/sh
# Fails the build while the table has a high finding. The reports are written either way.
featureaudit report "$(dirname "$0")/../loans.csv" --target defaulted --time applied_on \
    --depth quick --fail-on high -o audit/report.html -o audit/summary.md -o audit/junit.xml
