# A pull-request gate for GitHub Actions. Copy it to .github/workflows, and adapt gate.sh.
name: Data gate
on: pull_request
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: pip install . # In your own repository, install featureaudit here.
      - run: examples/ci/gate.sh
      - if: always()
        run: cat audit/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: always()
        uses: actions/upload-artifact@v7
        with:
          name: audit
          path: audit
