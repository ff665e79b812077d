//! The functions that a serverless platform is told to call, each by a module's path, a dot and a name.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::prover::paths::{self, TreePath};
use crate::prover::tree::Snapshot;
use crate::text;

pub struct Handlers<'a> {
    side: &'a Snapshot<'a>,
    /// Each with the file that names it.
    named: OnceCell<Vec<(String, &'a TreePath)>>,
}

fn handlers_in(text: &[u8]) -> Vec<String> {
    static HANDLER: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r#"(?-u)(?:[Hh]andler|CMD)[ "':=\[]{1,8}(?:\./)?([\w/-]+\.\w+)"#)
    });
    text::captured(&HANDLER, text).collect()
}

fn may_deploy(path: &str) -> bool {
    paths::has_ending(path, &["tf", "yaml", "yml"])
        || matches!(paths::stem(path), "Dockerfile" | "serverless" | "template")
}

impl<'a> Handlers<'a> {
    pub fn new(side: &'a Snapshot<'a>) -> Self {
        Self { side, named: OnceCell::new() }
    }

    /// Its path may start at any folder around the module.
    pub fn file_that_names(&self, module: &str, word: &str) -> Option<String> {
        let whole = format!("/{}.{word}", paths::join(paths::folder(module), paths::stem(module)));
        let find = || {
            let found = self.side.scan(may_deploy, handlers_in);
            found.iter().flat_map(|(path, all)| all.iter().map(|it| (format!("/{it}"), *path))).collect()
        };
        let (_, path) = self.named.get_or_init(find).iter().find(|(handler, _)| whole.ends_with(handler))?;
        Some(path.to_string())
    }
}
