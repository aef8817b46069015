# Checks the private reports that you sent, and commits what moved. The files
# describe unfixed flaws, so the repository must be private. The log has counts only.
name: Disclosure check

on:
  schedule:
    - cron: "43 7 * * *"
  workflow_dispatch:

permissions:
  contents: write

concurrency: docket-disclosures

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - name: Refuse a public repository
        env:
          GH_TOKEN: ${{ github.token }}
        run: test "$(gh api "repos/$GITHUB_REPOSITORY" --jq .private)" = true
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
      - uses: actions/checkout@v5
      - name: Check the reports
        id: check
        env:
          # A classic token with the repo scope: a workflow's own cannot read advisories.
          DOCKET_GITHUB_TOKEN: ${{ secrets.DOCKET_GITHUB_TOKEN }}
          # What url_env names in a channel of docket.yml.
          TEAM_CHAT_URL: ${{ secrets.TEAM_CHAT_URL }}
        run: docket --config docket.yml disclosures
      # Also after a failure, since the other reports were still checked. Git is
      # kept quiet because a file's name can say which project has a flaw.
      - name: Commit what moved
        if: ${{ !cancelled() && steps.check.outcome != 'skipped' }}
        run: |
          for folder in disclosures memory/pending-disclosures memory/logs; do
            if [ -d "$folder" ]; then git add --force -- "$folder"; fi
          done
          if git diff --cached --quiet; then exit 0; fi
          git -c user.name=docket -c user.email=docket@invalid commit --quiet --message "Update disclosures"
          git push --quiet
