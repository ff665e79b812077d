//! The classes that a framework looks for, by their package or by a pattern.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::bytes::Regex;

use super::packages::{Packages, summary};
use crate::prover::paths::TreePath;
use crate::prover::tree::Snapshot;
use crate::text;

/// What one file asks for.
pub struct Scan {
    pub asker: TreePath,
    /// It matches the start of a class's qualified name.
    pub classes: Regex,
    /// A pattern must go on matching, while any of a file's packages will do.
    pub selector: Option<String>,
    pub takes_unannotated: bool,
}

static STRING: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r#""([^"]*)""#));

/// The packages that a request lists, by name or by one of their classes.
fn roots_in(side: &Snapshot, path: &str, arguments: &[u8]) -> Vec<String> {
    static CLASS: LazyLock<Regex> = LazyLock::new(|| text::byte_pattern(r"(?-u)([\w.]+)\.class\b"));
    let own = summary(side, path);
    let listed = arguments.split_str("Filters").next().unwrap_or_default();
    let package_of = |class: String| {
        let imported =
            own.loads.iter().map(|load| &load.source).find(|it| it.ends_with(&format!(".{class}")));
        imported
            .unwrap_or(&class)
            .rsplit_once('.')
            .map_or(own.package.clone(), |(package, _)| package.to_owned())
    };
    let names = text::captured(&STRING, listed).collect_vec();
    let names =
        names.iter().flat_map(|list| list.split([',', ';', ' ', '*'])).filter(|root| !root.is_empty());
    let markers = text::captured(&CLASS, listed).filter(|_| listed.contains_str("Classes")).map(package_of);
    let roots = names.map(|root| root.trim_end_matches('.').to_owned()).chain(markers).collect_vec();
    if roots.is_empty() && !path.ends_with(".xml") { vec![own.package.clone()] } else { roots }
}

/// As regular expressions: the type patterns of its pointcuts, and the patterns of its filters.
fn patterns_in(source: &[u8]) -> Vec<String> {
    static POINTCUT: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?-u)\b(?:execution|within)\([^()]*?((?:[\w*]+\.\.?)+[\w*]+)\+?[()]")
    });
    static FILTER: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)REGEX,\s*pattern\s*=\s*\{?"([^"]*)""#));
    // Its last name may be a method's, or a class's.
    let of_a_pointcut = |pattern: String| {
        let outer = pattern.rsplit_once('.').map_or("", |(outer, _)| outer).trim_end_matches('.');
        let names = outer.split("..").map(|part| part.replace('.', r"\.").replace('*', r"\w*"));
        format!(r"^{}\b", names.format(r"(\.\w+)*\."))
    };
    let filters =
        text::captured(&FILTER, source).map(|pattern| format!("^(?:{})$", pattern.replace(r"\\", r"\")));
    text::captured(&POINTCUT, source).map(of_a_pointcut).chain(filters).collect()
}

pub fn scans(side: &Snapshot, packages: &Packages) -> Vec<Scan> {
    static REQUEST: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(concat!(
            r"(?-u)@(?:SpringBootApplication|\w+Scan|Enable\w+Repositories|EnableFeignClients|CucumberOptions)\b(\([^)]*\))?",
            r#"|base-package\s*=\s*("[^"]*")|\bCucumber\.class"#
        ))
    });
    let uses_a_framework = |path: &str| {
        summary(side, path)
            .loads
            .iter()
            .any(|it| [".spring", "aspectj", "cucumber"].iter().any(|own| it.source.contains(own)))
    };
    let sources: Vec<_> = packages.all_files().filter(|path| uses_a_framework(path)).collect();
    let files = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
    let settings = files.filter(|path| !sources.is_empty() && path.ends_with(".xml"));
    let mut found = Vec::new();
    for path in sources.iter().copied().chain(settings) {
        let source = side.bytes(path).unwrap_or_default();
        let mut patterns = patterns_in(&source).into_iter().map(|it| (it.clone(), Some(it))).collect_vec();
        for request in REQUEST.captures_iter(&source) {
            let arguments = request.get(1).or(request.get(2)).map(|list| list.as_bytes()).unwrap_or_default();
            patterns.extend(
                roots_in(side, path, arguments)
                    .iter()
                    .map(|root| (format!(r"^{}\.", regex::escape(root)), None)),
            );
        }
        let takes_unannotated = says!(&source, r"(?-u)include-?[Ff]ilter|Cucumber");
        found.extend(patterns.into_iter().filter_map(|(pattern, selector)| {
            Some(Scan {
                asker: path.clone(),
                classes: Regex::new(&pattern).ok()?,
                selector,
                takes_unannotated,
            })
        }));
    }
    found
}
