//! Reads manifests into build units, with their roots, dependencies and settings.

pub mod build_lists;
pub mod cargo;
pub mod go;
pub mod instructions;
pub mod java;
pub mod node;
pub mod python;
pub mod registries;

use super::paths;

/// Whether a file may say how code is built. It errs toward yes.
pub fn is_manifest(path: &str) -> bool {
    let endings = ["toml", "json", "mod", "work", "cfg", "ini", "gradle", "kts"];
    paths::has_ending(path, &endings)
        || matches!(paths::name(path), "pom.xml" | "pnpm-workspace.yaml" | "modules.txt")
        || build_lists::is_build_file(path)
}
