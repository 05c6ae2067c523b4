name: gitthreads
description: >-
  Prove that a pull request only adds to threads and the ledger, and tell its reviewer which rules
  and predicates it changes.
branding:
  icon: git-merge
  color: purple
inputs:
  base:
    description: >-
      The commit or ref to compare with. By default, the pull request's base branch, else the
      commit before the push, else the default branch.
    default: ""
runs:
  using: composite
  steps:
    - name: Install gitthreads
      shell: bash
      # -I keeps the pull request's own files off Python's path.
      run: |
        python3 -I -m venv "$RUNNER_TEMP/gitthreads"
        "$RUNNER_TEMP/gitthreads/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Fetch the base
      id: base
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
        fi
        if [ -n "$BASE" ]; then
          base=$BASE
        elif [ -n "${GITHUB_BASE_REF:-}" ]; then
          base=origin/$GITHUB_BASE_REF
        elif [ -n "${BEFORE//0/}" ]; then
          base=$BEFORE
        else
          base=origin/$DEFAULT_BRANCH
        fi
        if ! commit=$(git rev-parse --quiet --verify --end-of-options "$base^{commit}"); then
          git fetch --quiet --no-tags --end-of-options origin "${base#origin/}"
          commit=$(git rev-parse "FETCH_HEAD^{commit}")
        fi
        echo "commit=$commit" >>"$GITHUB_OUTPUT"

    - name: Describe and verify the branch
      shell: bash
      env:
        BASE: ${{ steps.base.outputs.commit }}
      run: |
        gitthreads=$RUNNER_TEMP/gitthreads/bin/gitthreads
        summary=$RUNNER_TEMP/gitthreads/summary.md
        echo "## Threads" >"$summary"
        failed=0
        for command in verify diff; do
          status=0
          "$gitthreads" "$command" --base "$BASE" --format github || status=$?
          "$gitthreads" "$command" --base "$BASE" --format markdown >>"$summary" 2>/dev/null || true
          # diff exits 4 for an unreadable file; verify says whether this branch broke it.
          case $command:$status in *:0 | diff:4) ;; *) failed=1 ;; esac
        done
        # GitHub drops a summary that is over 1 MiB.
        if [ "$(wc -c <"$summary")" -gt 1000000 ]; then
          echo "**Cut short: run \`gitthreads diff\` for all of it.**" >>"$GITHUB_STEP_SUMMARY"
        fi
        head -c 1000000 "$summary" >>"$GITHUB_STEP_SUMMARY"
        exit "$failed"
