//! Where sources usually are when no manifest says.

use crate::prover::paths;

/// Each alias that bundlers are usually given, and the folders of a package that it may stand for.
pub const USUAL_ALIASES: [(&str, &[&str]); 3] =
    [("@/", &["src", "", "app"]), ("~/", &["src", "", "app"]), ("$lib/", &["src/lib"])];

pub fn is_named_like_output(folder: &str) -> bool {
    matches!(folder, "dist" | "build" | "out" | "lib" | "esm" | "cjs" | "es")
}

/// `dist/a` for `dist/a.js` and `dist/a.d.ts`. `None` for what no compiler writes.
pub fn without_ending(output: &str) -> Option<&str> {
    [".d.ts", ".d.mts", ".d.cts", ".js", ".mjs", ".cjs"].iter().find_map(|ending| output.strip_suffix(ending))
}

/// The sources that `dist/esm/a` may be built from, within the same package.
pub fn usual_sources(output: &str) -> impl Iterator<Item = String> {
    let tails = std::iter::successors(Some(output), |path| Some(path.split_once('/')?.1));
    tails.take(3).map(|tail| paths::join("src", tail))
}
