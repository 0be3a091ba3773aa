name: Check
on:
  pull_request:
  push:
    branches: [main]
permissions: {}
jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup-tellwire
      - run: tellwire validate
      - run: tellwire generate --check
      - uses: ./.github/actions/test-plugin
      - run: tellwire docs build
