//! Reads manifests into build units, with their roots, dependencies and settings.

pub mod aliases;
pub mod build_lists;
pub mod build_targets;
pub mod cargo;
pub mod compiler_flags;
pub mod go;
pub mod instructions;
pub mod java;
pub mod node;
pub mod python;
pub mod registries;
pub mod texts;

use super::paths;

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
