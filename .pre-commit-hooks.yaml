- id: gitthreads-verify
  name: gitthreads verify
  description: Refuse a commit that deletes a thread, or changes or removes an entry or a hit.
  entry: gitthreads verify --staged
  language: python
  pass_filenames: false
  # pre-commit skips a hook whose only matching change is a deletion.
  always_run: true
  stages: [pre-commit, pre-merge-commit]
  minimum_pre_commit_version: "3.2.0"
- id: gitthreads-lint
  name: gitthreads lint
  description: Refuse a commit that breaks one of the project's recorded rules.
  entry: gitthreads lint --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
