//! Files whose name or place means something although nothing spells it.

use crate::prover::paths;
use crate::prover::project::{self, build_lists};

/// Whether a tool looks for the file by its name, and applies it to the folder that it is in.
pub fn is_found_by_name(path: &str) -> bool {
    const NAMES: [&str; 12] = [
        "conftest.py",
        "tox.ini",
        "mypy.ini",
        "ruff.toml",
        "MANIFEST.in",
        "py.typed",
        "go.sum",
        "package-lock.json",
        "rustfmt.toml",
        "clippy.toml",
        "rust-toolchain.toml",
        "lombok.config",
    ];
    let name = paths::name(path);
    let is_hidden = name.starts_with('.') && !name.ends_with("keep");
    let is_a_tools = name.rsplit('.').nth(1) == Some("config") && name.matches('.').count() == 2;
    is_hidden || is_a_tools || NAMES.contains(&name) || project::governs_its_folder(path)
}

/// Whether the name starts with a number, as that of a migration does, which says when the file is used.
pub fn is_numbered(path: &str) -> bool {
    let name = paths::name(path);
    let number = name.strip_prefix('V').unwrap_or(name);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < number.len() && rest.starts_with(['_', '-', '.'])
}

/// Whether a list of such files is compiled or installed, and never run or joined in its order.
pub fn is_order_free(path: &str) -> bool {
    build_lists::is_compiled(path)
        || paths::has_ending(path, &["h", "hh", "hpp", "hxx", "py", "pyi", "java", "go", "rs", "proto"])
}
