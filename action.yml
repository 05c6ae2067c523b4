name: gitthreads
description: >-
  Check that a pull request keeps the project's rules and only adds to threads and the ledger, and
  tell its reviewer which rules and predicates it changes.
branding:
  icon: git-merge
  color: purple
inputs:
  base:
    description: >-
      The commit or ref to compare with. By default, the pull request's base branch, else the
      merge queue's base, else the commit before the push, else the default branch.
    default: ""
  fold:
    description: >-
      After a push to the default branch, fold its fragments. `commit` pushes a commit, or opens a
      pull request if the branch refuses it; `pull-request` always uses one.
    default: ""
  token:
    description: The token that opens the fold's pull request.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false # the job's later steps keep their own Python

    - name: Install gitthreads
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps the pull request's own files off Python's path.
      run: |
        # In a container, or on your own runner, this Python cannot find its library unaided.
        export LD_LIBRARY_PATH=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        echo "libraries=$LD_LIBRARY_PATH" >>"$GITHUB_OUTPUT"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/gitthreads"
        "$RUNNER_TEMP/gitthreads/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Fetch the base
      id: base
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        fetch() {
          git rev-parse --quiet --verify --end-of-options "$1^{commit}" || {
            git fetch --quiet --no-tags --end-of-options origin "${1#origin/}" &&
              git rev-parse "FETCH_HEAD^{commit}"
          }
        }
        if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
          git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
        fi
        if [ "$GITHUB_EVENT_NAME" = pull_request_target ] &&
          ! git merge-base --is-ancestor "$PULL_HEAD" HEAD 2>/dev/null; then
          echo "::error::Nothing was compared: the checkout does not hold the pull request." \
            "Run this action on pull_request, not pull_request_target."
          exit 1
        fi
        # The default branch's rules bind, whatever the base is.
        git fetch --quiet --no-tags origin \
          "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH"
        git remote set-head origin "$DEFAULT_BRANCH"
        before=
        if [ -n "${BEFORE//0/}" ] && ! before=$(fetch "$BEFORE"); then
          echo "::warning::The commit before this push, $BEFORE, cannot be fetched," \
            "so entries that a force-push dropped were not looked for."
        fi
        if [ -n "$before" ] && ! git merge-base --is-ancestor "$before" HEAD; then
          echo "overwritten=$before" >>"$GITHUB_OUTPUT"
        fi
        base=${BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}
        base=${base:-${QUEUE_BASE:-${before:-origin/$DEFAULT_BRANCH}}}
        commit=$(fetch "$base")
        echo "commit=$commit" >>"$GITHUB_OUTPUT"

    - name: Look for what a force-push dropped
      if: steps.base.outputs.overwritten
      shell: bash
      env:
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        OVERWRITTEN: ${{ steps.base.outputs.overwritten }}
      # verify starts from the merge base, so give today's files the overwritten commit as a parent.
      run: |
        joined=$(git -c user.name=gitthreads -c user.email=gitthreads@invalid \
          commit-tree -p HEAD -p "$OVERWRITTEN" -m "Compare with the overwritten commit" "HEAD^{tree}")
        copy=$RUNNER_TEMP/gitthreads/force-push
        git -c core.hooksPath=/dev/null worktree add --quiet --detach "$copy" "$joined"
        trap 'git worktree remove --force "$copy"' EXIT
        if report=$(cd "$copy" &&
          "$RUNNER_TEMP/gitthreads/bin/gitthreads" verify --base "$OVERWRITTEN" --format markdown); then
          exit 0
        fi
        printf '## Force-push\n\n%s\n\n' "${report:0:10000}" >>"$GITHUB_STEP_SUMMARY"
        message="A force-push dropped or changed what $OVERWRITTEN held. See the summary."
        # A pull request may rewrite what it has not yet landed.
        if [ -n "${GITHUB_BASE_REF:-}" ]; then
          echo "::warning::$message"
        else
          echo "::error::$message"
          exit 1
        fi

    - name: Describe and verify the branch
      shell: bash
      env:
        BASE: ${{ steps.base.outputs.commit }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
      run: |
        gitthreads=$RUNNER_TEMP/gitthreads/bin/gitthreads
        summary=$RUNNER_TEMP/gitthreads/summary.md
        echo "## Threads" >"$summary"
        failed=0
        for command in verify lint diff; do
          status=0
          "$gitthreads" "$command" --base "$BASE" --format github || status=$?
          report=$("$gitthreads" "$command" --base "$BASE" --format markdown 2>/dev/null) || true
          if [ -z "$report" ]; then
            report="gitthreads $command could not compare this branch. The log says why."
            echo "::error::$report"
            failed=1
          fi
          printf '%s\n\n' "$report" >>"$summary"
          # A report names what it could not read; verify says whether this branch broke it.
          case $command:$status in *:0 | lint:4 | diff:4) ;; *) failed=1 ;; esac
        done
        # GitHub drops a summary that is over 1 MiB.
        if [ "$(wc -c <"$summary")" -gt 1000000 ]; then
          echo "**Cut short: run \`gitthreads diff\` for all of it.**" >>"$GITHUB_STEP_SUMMARY"
        fi
        head -c 1000000 "$summary" >>"$GITHUB_STEP_SUMMARY"
        exit "$failed"

    - name: Fold the fragments
      if: inputs.fold
      shell: bash
      env:
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        FOLD: ${{ inputs.fold }}
        GH_TOKEN: ${{ inputs.token }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
      run: |
        case $FOLD in commit | pull-request) ;; *)
          echo "::error::The input fold must be commit or pull-request."
          exit 1 ;;
        esac
        default=refs/heads/$DEFAULT_BRANCH
        case $GITHUB_EVENT_NAME:${GITHUB_REF:-} in
          "push:$default" | "workflow_dispatch:$default") ;;
          *) exit 0 ;;
        esac
        export GIT_AUTHOR_NAME=gitthreads GIT_AUTHOR_EMAIL=gitthreads@invalid
        export GIT_COMMITTER_NAME=gitthreads GIT_COMMITTER_EMAIL=gitthreads@invalid
        copy=$RUNNER_TEMP/gitthreads/fold
        git -c core.hooksPath=/dev/null worktree add --quiet --detach "$copy" HEAD
        trap 'git worktree remove --force "$copy"' EXIT
        newest() {
          git fetch --quiet --no-tags origin "+$default:refs/remotes/origin/$DEFAULT_BRANCH" &&
            git rev-parse "refs/remotes/origin/$DEFAULT_BRANCH"
        }
        # Another merge may land meanwhile, so each try starts from the newest commit.
        tip=$(newest)
        for _ in 1 2 3 4 5; do
          git -C "$copy" reset --quiet --hard "$tip"
          status=0
          (cd "$copy" && "$RUNNER_TEMP/gitthreads/bin/gitthreads" fold --commit) || status=$?
          case $status in
            0) ;;
            4) echo "::warning::Some fragments could not be folded. The log names them." ;;
            *) exit "$status" ;;
          esac
          folded=$(git -C "$copy" rev-parse HEAD)
          if [ "$folded" = "$tip" ]; then exit 0; fi
          if [ "$FOLD" = pull-request ]; then break; fi
          if git push --quiet origin "$folded:$default"; then exit 0; fi
          tried=$tip
          tip=$(newest)
          if [ "$tip" = "$tried" ]; then break; fi # so the branch is protected
        done
        git push --quiet --force origin "$folded:refs/heads/gitthreads/fold"
        pulls=repos/$GITHUB_REPOSITORY/pulls
        open=$(gh api --method GET "$pulls" --jq length \
          -f state=open -f head="${GITHUB_REPOSITORY%%/*}:gitthreads/fold")
        if [ "$open" = 0 ]; then
          gh api "$pulls" --jq .html_url -f head=gitthreads/fold -f base="$DEFAULT_BRANCH" \
            -f title="Fold fragments" -f body="Moves fragments into their threads and the ledger."
        fi
