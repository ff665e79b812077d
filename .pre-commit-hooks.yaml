- id: verify-chain
  name: git verify-chain
  description: Refuse to push a chain that does not verify. Builds the tool with cargo.
  entry: git-verify-chain hook pre-push
  language: rust
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0

- id: verify-chain-system
  name: git verify-chain
  description: Refuse to push a chain that does not verify. Uses the git-verify-chain on PATH.
  entry: git-verify-chain hook pre-push
  language: system
  stages: [pre-push]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: 3.2.0
