//! The lints that a build makes errors of, apart from what the code says.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;
use rustc_hash::FxHashSet;
use toml::{Table, Value};

use super::manifest::{Workspace, flag, get};
use crate::prover::paths;
use crate::prover::tree::Snapshot;
use crate::text;

/// Those of a manifest's `[lints]`, or of its workspace's.
pub fn denied_by(manifest: &Table, workspace: Workspace) -> Vec<String> {
    let tools = match flag(manifest, &["lints", "workspace"]) {
        Some(true) => get(workspace.manifest, &["workspace", "lints"]),
        _ => manifest.get("lints"),
    };
    let mut denied = Vec::new();
    for (tool, lints) in tools.and_then(Value::as_table).into_iter().flatten() {
        for (lint, setting) in lints.as_table().into_iter().flatten() {
            if matches!(setting.get("level").unwrap_or(setting).as_str(), Some("deny" | "forbid")) {
                let name = if tool == "rust" { lint.clone() } else { format!("{tool}::{lint}") };
                denied.push(name.replace('-', "_"));
            }
        }
    }
    denied
}

/// What follows `-D` or `--deny` in the scripts and settings that speak of Rust's tools.
pub fn denied_by_flags(side: &Snapshot) -> FxHashSet<String> {
    static DENIAL: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)[\s"'=](?:-D|--deny|--forbid)[\s"',=]*([a-z][\w:-]*)"#));
    let may_run_a_build = |path: &&paths::TreePath| {
        matches!(paths::extension(path), "" | "bash" | "mk" | "nix" | "ps1" | "sh" | "toml" | "yaml" | "yml")
    };
    let paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path).filter(may_run_a_build);
    let mut denied = FxHashSet::default();
    for text in paths.filter_map(|path| side.bytes(path)) {
        if ["cargo", "clippy", "rustc", "rustflags", "RUSTFLAGS"].iter().any(|word| text.contains_str(word)) {
            let lints = DENIAL.captures_iter(&text).filter_map(|found| found.get(1));
            denied.extend(lints.map(|lint| lint.as_bytes().to_str_lossy().replace('-', "_")));
        }
    }
    denied
}
