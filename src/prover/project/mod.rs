//! Reads manifests into build units, with their roots, dependencies and settings.

pub mod aliases;
pub mod build_lists;
pub mod build_rules;
pub mod build_targets;
pub mod cargo;
pub mod commands;
pub mod compiler_flags;
pub mod go;
pub mod handlers;
pub mod instructions;
pub mod java;
pub mod node;
pub mod python;
pub mod registries;
pub mod texts;

use super::paths;
use crate::prover::tree::Snapshot;

/// Whether a file says how the code under its folder is built.
pub fn governs_its_folder(path: &str) -> bool {
    let names = [
        "Cargo.toml",
        "go.mod",
        "go.work",
        "package.json",
        "pnpm-workspace.yaml",
        "pom.xml",
        "pyproject.toml",
        "pytest.ini",
        "setup.cfg",
        "setup.py",
    ];
    names.contains(&paths::name(path))
        || (matches!(paths::stem(path), "tsconfig" | "jsconfig") && paths::extension(path) == "json")
        || paths::has_ending(path, &["gradle", "gradle.kts"])
}

/// Whether resolving a name may read the file, as one that a manifest extends. It errs toward yes.
pub fn is_manifest(path: &str) -> bool {
    governs_its_folder(path)
        || paths::has_ending(path, &["json", "ini"])
        || matches!(paths::name(path), "modules.txt" | "requirements.txt" | "requirements-dev.txt")
        || build_lists::is_build_file(path)
}

/// Whether a file belongs to a copy of an outside package.
pub fn is_vendored(path: &str) -> bool {
    paths::folder(path).split('/').any(|part| matches!(part, "vendor" | "_vendor" | "node_modules"))
}

/// The folder around a file that a package manager has filled, as its record there shows.
pub fn copy_of_dependencies<'p>(side: &Snapshot, path: &'p str) -> Option<&'p str> {
    paths::ancestors(path)
        .find(|folder| paths::name(folder) == "vendor" && side.has_file(&paths::join(folder, "modules.txt")))
}
