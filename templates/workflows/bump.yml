name: Bump the pins
on:
  schedule:
    - cron: "23 5 * * 1"
  workflow_dispatch:
permissions: {}
concurrency:
  group: bump
jobs:
  # Runs programs downloaded from npm, so it can only read. It hands on a patch.
  bump:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    permissions:
      contents: read
    outputs:
      changed: ${{ steps.bump.outputs.changed }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/setup-tellwire
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      - name: Allow the namespace that keeps hosts off the network
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Bump each host that has been probed
        id: bump
        shell: bash
        run: |
          out="$RUNNER_TEMP/bump"
          mkdir "$out"
          : > "$out/body.md"
          status=0
          hosts=$(tellwire matrix --json | python -c 'import json, sys
          print(*(name for name, host in json.load(sys.stdin)["hosts"].items() if host["probed"]))')
          for host in $hosts; do
            if tellwire bump "$host" --markdown > "$RUNNER_TEMP/diff.md"; then
              cat "$RUNNER_TEMP/diff.md"
            else
              status=1
              echo "**$host was not bumped.** The workflow's log says why."
            fi >> "$out/body.md"
            echo >> "$out/body.md"
          done
          git add --all
          git diff --cached --binary > "$out/pins.patch"
          if [ -s "$out/pins.patch" ]; then echo changed=true >> "$GITHUB_OUTPUT"; fi
          exit "$status"
      - if: ${{ !cancelled() && steps.bump.outputs.changed }}
        uses: actions/upload-artifact@v6
        with:
          name: bump
          path: ${{ runner.temp }}/bump
          retention-days: 1

  # Can write, so it runs nothing from the project or the patch.
  propose:
    needs: bump
    if: ${{ !cancelled() && needs.bump.outputs.changed }}
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v7
        with:
          name: bump
          path: ${{ runner.temp }}/bump
      - name: Open or update the pull request
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          out="$RUNNER_TEMP/bump"
          branch=tellwire/bump
          git switch --create "$branch"
          git apply --index --include='capabilities/*' --include='generated/*' --include=README.md "$out/pins.patch"
          git -c user.name='github-actions[bot]' \
            -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "Bump host pins"
          git push --force origin "$branch"
          if [ -n "$(gh pr list --head "$branch" --json number --jq '.[].number')" ]; then
            gh pr edit "$branch" --body-file "$out/body.md"
          else
            gh pr create --head "$branch" --title "Bump host pins" --body-file "$out/body.md"
          fi
