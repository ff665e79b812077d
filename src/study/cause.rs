//! The kind of a failure, without its particulars.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use crate::text;

/// Enough to tell any two real failures apart.
const MOST_PATHS: usize = 200;

/// Gathered line by line, so that it needs no more of the output than that.
#[derive(Default)]
pub struct Clues {
    is_in_a_traceback: bool,
    exception: Option<String>,
    pub paths: BTreeSet<String>,
}

impl Clues {
    pub fn read(&mut self, line: &str) {
        static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"^([A-Za-z_][\w.]*)(:|$)"));
        if line.starts_with("Traceback (most recent call last)") || line.starts_with("  File \"") {
            self.is_in_a_traceback = true;
        } else if self.is_in_a_traceback
            && let Some(found) = EXCEPTION.captures(line)
        {
            (self.exception, self.is_in_a_traceback) = (Some(found[1].to_owned()), false);
        }
        let path = ["+++ b/", "--- a/"]
            .iter()
            .find_map(|start| line.strip_prefix(start))
            .or_else(|| Some(line.strip_prefix("diff --git a/")?.rsplit_once(" b/")?.1));
        self.paths
            .extend(path.filter(|_| self.paths.len() < MOST_PATHS).map(|path| path.trim_end().to_owned()));
    }

    /// `ending` is how the process ended, or "no verdict line".
    pub fn describe(&self, ending: &str) -> String {
        let exception = self.exception.iter().map(|name| format!("exception {name}"));
        let paths = (!self.paths.is_empty())
            .then(|| format!("residual in {}", Vec::from_iter(self.paths.clone()).join(", ")));
        exception.chain(paths).chain([ending.to_owned()]).collect::<Vec<_>>().join("; ")
    }
}
