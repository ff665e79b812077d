//! Which paths a chain may change.

use globset::{GlobBuilder, GlobSet};

use crate::error::{Context, Result};

#[derive(Default)]
pub struct AllowedPaths {
    allowed: GlobSet,
    forbidden: GlobSet,
}

/// As in `.gitignore`: `*` stops at a slash, a pattern without one matches at any depth, and a
/// folder stands for all that is in it.
fn compile(patterns: &[String], option: &str) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns {
        let bare = pattern.trim_end_matches('/');
        let rooted = match bare.strip_prefix("./").or(bare.strip_prefix('/')) {
            Some(rooted) => rooted.to_owned(),
            None if bare == "." => "**".to_owned(),
            None if bare.contains('/') || bare == "**" => bare.to_owned(),
            None => format!("**/{bare}"),
        };
        for glob in [format!("{rooted}/**"), rooted] {
            set.add(
                GlobBuilder::new(&glob)
                    .literal_separator(true)
                    .build()
                    .context(|| format!("--{option} needs a valid glob, not '{pattern}'"))?,
            );
        }
    }
    set.build().context(|| format!("cannot use the globs of --{option}"))
}

impl AllowedPaths {
    pub fn new(allowed: &[String], forbidden: &[String]) -> Result<Self> {
        Ok(Self { allowed: compile(allowed, "scope")?, forbidden: compile(forbidden, "forbid")? })
    }

    pub fn is_set(&self) -> bool {
        !self.allowed.is_empty() || !self.forbidden.is_empty()
    }

    /// Why the path may not change, if it may not.
    pub fn breach(&self, path: &str) -> Option<&'static str> {
        if self.forbidden.is_match(path) {
            return Some("forbidden");
        }
        (!self.allowed.is_empty() && !self.allowed.is_match(path)).then_some("outside the scope")
    }
}
