name: validate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install .
      - run: autograder validate --seeds 3 --junit validate.xml
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: validate
          path: validate.xml
