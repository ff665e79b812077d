//! The packages in which a framework looks for annotated classes.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::packages::{Packages, summary};
use crate::prover::paths;
use crate::prover::tree::Snapshot;
use crate::text;

/// The name of each file that asks for a search, with each package that is searched to any depth.
pub fn scanners(side: &Snapshot, packages: &Packages) -> Vec<(String, String)> {
    static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(concat!(
            r"(?-u)@(?:SpringBootApplication|\w+Scan|Enable\w+Repositories|EnableFeignClients)\b(\([^)]*\))?",
            r#"|base-package\s*=\s*("[^"]*")"#
        ))
    });
    let uses_spring =
        |path: &str| summary(side, path).loads.iter().any(|load| load.source.contains(".spring"));
    let sources: Vec<_> = packages.all_files().filter(|path| uses_spring(path)).collect();
    let files = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
    let settings = files.filter(|path| !sources.is_empty() && path.ends_with(".xml"));
    let mut found = Vec::new();
    for path in sources.iter().copied().chain(settings) {
        for request in REQUEST.captures_iter(&side.bytes(path).unwrap_or_default()) {
            let arguments = request.get(1).or(request.get(2)).map(|list| list.as_bytes()).unwrap_or_default();
            let strings = arguments.split_str("\"").skip(1).step_by(2);
            let listed = strings.flat_map(|list| list.fields_with(|c| ",; *".contains(c)));
            let mut roots: Vec<String> =
                listed.map(|root| root.to_str_lossy().trim_end_matches('.').to_owned()).collect();
            if roots.is_empty() && !path.ends_with(".xml") {
                roots.push(summary(side, path).package.clone());
            }
            found.extend(roots.into_iter().map(|root| (paths::stem(path).to_owned(), root)));
        }
    }
    found
}
