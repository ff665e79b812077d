//! Files that use a standard submodule which they do not import, and so count on another import to load it.

use std::cell::OnceCell;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::paths::TreePath;
use crate::prover::project::is_vendored;
use crate::prover::project::python::is_standard;
use crate::prover::tree::Snapshot;
use crate::prover::words::is_among;
use crate::text;

/// Each standard package, with the other standard modules that load some submodule of it.
const LOADERS: [(&str, &str); 8] = [
    ("concurrent", "asyncio unittest"),
    ("email", "cgi http importlib mailbox nntplib smtpd smtplib urllib wsgiref xml xmlrpc"),
    ("html", "cgi cgitb http wsgiref xmlrpc"),
    ("http", "urllib wsgiref xml xmlrpc"),
    (
        "importlib",
        "asyncio bdb cgitb compileall dataclasses doctest ensurepip imp inspect modulefinder pdb pkgutil pprint pstats \
        py_compile pyclbr pydoc rlcompleter runpy trace unittest xmlrpc zipapp zipfile",
    ),
    ("unittest", "doctest"),
    (
        "urllib",
        "cgi cgitb compileall email ensurepip http importlib mailbox mimetypes pathlib pydoc smtpd smtplib wsgiref xml \
        xmlrpc zipapp zipfile",
    ),
    ("xml", "plistlib xmlrpc"),
];

/// Each with the package that it borrows from.
#[derive(Default)]
pub struct Borrowers(OnceCell<Vec<(TreePath, String)>>);

fn packages_borrowed_in(source: &[u8]) -> Vec<String> {
    static USE: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?m-u)(?:^|[^\w.'`])((concurrent|email|html|http|importlib|logging|unittest|urllib|xml)\.[a-z_]+)\.",
        )
    });
    let is_imported = |module: &[u8]| {
        [&b"import "[..], b"from ", b", "].iter().any(|lead| {
            source
                .lines()
                .any(|line| line.contains_str("import ") && line.contains_str([lead, module].concat()))
        })
    };
    let has_the_package = |package: &[u8]| {
        source
            .lines()
            .filter_map(|line| line.trim().strip_prefix(b"import "))
            .any(|names| names.split_str(",").any(|name| name.trim().split_str(".").next() == Some(package)))
    };
    let uses = USE.captures_iter(source).map(|found| found.extract::<2>().1);
    let borrowed = uses.filter(|[module, package]| {
        *module != b"logging.root" && has_the_package(package) && !is_imported(module)
    });
    borrowed.map(|[_, package]| package.to_str_lossy().into_owned()).collect()
}

impl Borrowers {
    /// One that may get its submodule by way of the outside package `loader`. Only a standard one's loads are known.
    pub fn through(&self, side: &Snapshot, loader: &str) -> Option<TreePath> {
        let find = || {
            let paths = side.listing().unwrap_or_default().iter().map(|(path, _)| path);
            let borrowed = |path: &TreePath| packages_borrowed_in(&side.bytes(path).unwrap_or_default());
            let sources = paths.filter(|path| path.ends_with(".py") && !is_vendored(path));
            sources
                .flat_map(|path| borrowed(path).into_iter().map(move |package| (path.clone(), package)))
                .collect()
        };
        let loaded: Vec<&str> = LOADERS
            .iter()
            .filter(|(_, loaders)| is_among(loaders, loader))
            .map(|(package, _)| *package)
            .collect();
        let is_known = is_standard(loader);
        (!is_known || !loaded.is_empty()).then_some(())?;
        let mut borrowers = self.0.get_or_init(find).iter();
        borrowers.find(|(_, package)| !is_known || loaded.contains(&&**package)).map(|(path, _)| path.clone())
    }
}
