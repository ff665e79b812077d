#!/usr/bin/env bash
# Builds the tool, makes a small chain in a scratch repository, and verifies it three ways.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
project=$(cd "$(dirname "$0")/.." && pwd)
cargo build --release --locked --manifest-path "$project/Cargo.toml"
PATH="$(cd "${CARGO_TARGET_DIR:-$project/target}" && pwd)/release:$PATH"

# shellcheck disable=SC2046 # one word for each variable
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null
git init -q -b main "$scratch/shop"
cd "$scratch/shop"
git config user.name Demo
git config user.email demo@example.invalid
commit() { git add -A && git commit -q -m "$1"; }
show() { printf '\n$ %s\n' "$*" && "$@"; }

total=$'def total(prices):\n    return math.fsum(prices) * (1 + TAX)'
receipt=$'def receipt(prices):\n    return f"Total: {total(prices)}"'
printf 'import math\n\nTAX = 0.2\n\n\n%s\n\n\n%s\n' "$total" "$receipt" >cart.py
printf 'from cart import total\n\nprint(total([1, 2]))\n' >till.py
commit "Start the shop"
git switch -q -c tidy

printf 'import math\n\nTAX = 0.2\n\n\n%s\n' "$total" >sums.py
printf 'from sums import total\n\n\n%s\n' "$receipt" >cart.py
printf 'from sums import total\n\nprint(total([1, 2]))\n' >till.py
commit "Move the sums out of the cart (mechanical_provable)"

printf 'from sums import total\n\nprint(round(total([1, 2]), 2))\n' >till.py
commit "Round at the till (non_mechanical_provable)"

echo "A move is proved from git's objects alone, which leaves one commit to read."
show git verify-chain --base main
show git verify-chain prove HEAD~

printf '\nA rename that also changes the tax does not pass.\n'
git mv cart.py paper.py
printf 'import math\n\nTAX = 0.02\n\n\n%s\n' "$total" >sums.py
commit "Rename the cart (mechanical_provable)"
if show git verify-chain prove HEAD; then exit 1; fi
git reset -q --hard HEAD~

printf '\nA script can prove any change that it reproduces.\n'
sed 's/receipt/bill/' cart.py >renamed && mv renamed cart.py
commit "Call it a bill (mechanical_provable)"
sha=$(git rev-parse HEAD)
mkdir ../proofs
cat >"../proofs/$sha.py" <<PROOF
from subprocess import check_output

def git(*args):
    return check_output(["git", *args], text=True)

assert git("diff", "--name-only", "$sha^", "$sha") == "cart.py\n"
assert git("show", "$sha^:cart.py").replace("receipt", "bill") == git("show", "$sha:cart.py")
print("PASS: replacing the name reproduces the commit")
PROOF
show git verify-chain --base main --proof ../proofs --method either
