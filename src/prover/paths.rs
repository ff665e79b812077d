//! Paths within a tree: `/`-separated, with the empty string for the root.

use std::sync::Arc;

pub type TreePath = Arc<str>;

/// Paths are short, so a plain scan avoids the set-up that `rsplit_once` repeats on each call.
fn split_at_last(text: &str, separator: u8) -> Option<(&str, &str)> {
    text.bytes().rposition(|byte| byte == separator).and_then(|at| text.get(..at).zip(text.get(at + 1..)))
}

pub fn folder(path: &str) -> &str {
    split_at_last(path, b'/').map_or("", |(folder, _)| folder)
}

pub fn name(path: &str) -> &str {
    split_at_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The name up to its first dot.
pub fn stem(path: &str) -> &str {
    let name = name(path);
    name.bytes().position(|byte| byte == b'.').and_then(|end| name.get(..end)).unwrap_or(name)
}

pub fn extension(path: &str) -> &str {
    split_at_last(name(path), b'.').map_or("", |(_, extension)| extension)
}

/// Whether `path` ends in a dot and one of `endings`.
pub fn has_ending(path: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| path.strip_suffix(ending).is_some_and(|rest| rest.ends_with('.')))
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { [folder, "/", name].concat() }
}

/// The folders that hold `path`, from the nearest to the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |inner| (!inner.is_empty()).then(|| folder(inner)))
}

pub fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Where `relative` leads from `folder`. `None` if that is outside the tree.
pub fn follow(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}
