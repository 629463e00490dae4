name: validate
on: [push, pull_request]
permissions:
  contents: read
jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - name: Install the autograder
        env:
          AUTOGRADER_SOURCE: ${{ vars.AUTOGRADER_SOURCE }}
        run: pip install "${AUTOGRADER_SOURCE:?set this repository variable to a git URL or a wheel}"
      - run: autograder validate --seeds 3 --junit validate.xml
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: validate
          path: validate.xml
