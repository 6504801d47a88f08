# Copy this to .github/workflows/ in the repository that holds your recvet.toml.
name: Audit the recommender

on:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install recvet
        # A repository variable, such as git+https://HOST/recvet.git@COMMIT.
        run: pip install "recvet @ $RECVET_URL"
        env:
          RECVET_URL: ${{ vars.RECVET_URL }}

      - name: Audit
        # With --strict, a check that is neither failed nor cleared stops the merge too.
        run: >-
          recvet audit --out runs/ci --strict --max-calls 2000
          --checks factuality.catalog,controllability.format
        env:
          # The variable that `api_key_env` names.
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

      # The report quotes requests and answers. The store holds every history, and stays behind.
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: recvet-report
          path: |
            runs/ci/report.html
            runs/ci/results.json
            runs/ci/junit.xml
