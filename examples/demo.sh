#!/usr/bin/env bash
# Builds the tool, makes a small chain with real proofs in a scratch repository, and verifies it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
project=$(cd "$(dirname "$0")/.." && pwd)
cargo build --release --locked --manifest-path "$project/Cargo.toml"
PATH="${CARGO_TARGET_DIR:-$project/target}/release:$PATH"

# shellcheck disable=SC2046 # one word for each variable
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null
git init -q -b main "$scratch/shop"
cd "$scratch/shop"
git config user.name Demo
git config user.email demo@example.invalid
commit() { git add -A && git commit -q -m "$1"; }

printf 'def total(prices):\n    return sum(prices)\n' >cart.py
commit "Start the shop"
git switch -q -c tidy
git mv cart.py basket.py
commit "Rename the cart module (mechanical_provable)"

mkdir ../proofs
cat >"../proofs/$(git rev-parse HEAD).py" <<PROOF
import os, subprocess, tempfile

commit = "$(git rev-parse HEAD)"
with tempfile.TemporaryDirectory() as folder:
    env = dict(os.environ, GIT_INDEX_FILE=os.path.join(folder, "index"))
    git = lambda *args: subprocess.check_output(["git", *args], env=env, text=True).strip()
    git("read-tree", commit + "^")
    git("update-index", "--add", "--cacheinfo", "100644", git("rev-parse", ":cart.py"), "basket.py")
    git("update-index", "--force-remove", "cart.py")
    residue = git("diff", "--cached", commit)
print(residue or "PASS: the rename reproduces the commit")
PROOF

printf 'def total(prices):\n    return round(sum(prices), 2)\n' >basket.py
commit "Round the total (non_mechanical_provable)"

git verify-chain --base main --proof ../proofs
