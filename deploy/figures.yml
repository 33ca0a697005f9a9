# Copy this to .github/workflows/figures.yml. It needs "Allow GitHub Actions to create and approve pull
# requests" in the repository's settings, and a variable TAINTCRAWL_GIT with taintcrawl's git URL and a tag.
name: Update quoted figures
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: write
  pull-requests: write
concurrency: figures
jobs:
  figures:
    runs-on: ubuntu-latest
    env:
      BRANCH: taintcrawl/figures
      TAINTCRAWL_CONTACT: ${{ github.server_url }}/${{ github.repository }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install taintcrawl
        env:
          TAINTCRAWL_GIT: ${{ vars.TAINTCRAWL_GIT }}
        run: pip install "git+$TAINTCRAWL_GIT"
      - name: Update the figures, and propose the changes
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          status=0
          taintcrawl files --write . > "$RUNNER_TEMP/summary.md" || status=$?
          cat "$RUNNER_TEMP/summary.md" >> "$GITHUB_STEP_SUMMARY"
          if [ "$status" -le 1 ] && [ -n "$(git status --porcelain)" ]; then
            git switch -C "$BRANCH"
            git add --all
            git -c user.name=taintcrawl -c user.email=taintcrawl@users.noreply.github.com \
              commit -m "Update quoted figures"
            git push --force origin "$BRANCH"
            if [ -n "$(gh pr list --head "$BRANCH" --json number --jq '.[].number')" ]; then
              gh pr edit "$BRANCH" --body-file "$RUNNER_TEMP/summary.md"
            else
              gh pr create --head "$BRANCH" --title "Update quoted figures" --body-file "$RUNNER_TEMP/summary.md"
            fi
          fi
          # A held figure or a dead source fails the job, even when there is nothing to propose.
          exit "$status"
