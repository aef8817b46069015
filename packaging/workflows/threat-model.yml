# Fails a pull request that breaks a rule or a citation of docs/threat-model.md.
# The job has no secret, and its log quotes only what the repository holds.
name: Threat model check

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - name: Install docket
        env:
          DOCKET_GIT_URL: ${{ vars.DOCKET_GIT_URL }}
          DOCKET_COMMIT: ${{ vars.DOCKET_COMMIT }}
        run: |
          git clone --quiet -- "${DOCKET_GIT_URL:?}" "$RUNNER_TEMP/docket"
          git -C "$RUNNER_TEMP/docket" switch --quiet --detach "${DOCKET_COMMIT:?}"
          go install -C "$RUNNER_TEMP/docket" ./cmd/docket
      - name: Check out the settings, from the branch that is merged into
        uses: actions/checkout@v5
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - name: Check out the change, which is only read
        uses: actions/checkout@v5
        with:
          path: change
          fetch-depth: 0 # the model cites an earlier commit
          persist-credentials: false
      - name: Check the model
        run: >-
          docket -C base --config docket.yml threat-model
          --check ../change/docs/threat-model.md --repo ../change --pin HEAD
