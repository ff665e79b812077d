#!/usr/bin/env bash
# The steps of action.yml. Inputs come in variables, so that no branch name is ever run as shell.
set -euo pipefail

source=$(cd "$(dirname "$0")/.." && pwd)
home=$RUNNER_TEMP/verify-chain
tool=$home/bin/git-verify-chain
# GitHub drops a step's summary that is any longer.
most_summary_bytes=$((1024 * 1024))

case ${1-} in
key)
  cd "$source"
  digest=$(find Cargo.toml Cargo.lock src docs/authors.md -type f | LC_ALL=C sort | git hash-object --stdin-paths |
    git hash-object --stdin)
  # A binary needs the C library of the image that built it.
  echo "key=verify-chain-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"
  ;;
install)
  # From here, the pull request's own cargo settings and toolchain file do not apply.
  cd "$source"
  [ -x "$tool" ] || cargo install --locked --path . --root "$home"
  echo "$home/bin" >>"$GITHUB_PATH"
  ;;
verify)
  command=("$tool" --base "$BASE" --branch "$HEAD" --merge-base --if-chain --format github)
  while read -r option; do
    [ -z "$option" ] || command+=("$option")
  done <<<"${OPTIONS//$'\r'/}"
  exec "${command[@]}"
  ;;
review)
  command=("$tool" review --base "$BASE" --branch "$HEAD" --merge-base)
  "${command[@]}" --html "$home/review.html"
  "${command[@]}" --format markdown >"$home/review.md"
  if [ "$(wc -c <"$home/review.md")" -le "$most_summary_bytes" ]; then
    cat "$home/review.md"
  else
    echo "The review is too long for a summary. Download the page from this run's artifacts."
  fi >>"$GITHUB_STEP_SUMMARY"
  ;;
*)
  echo "usage: $0 key|install|verify|review" >&2
  exit 2
  ;;
esac
