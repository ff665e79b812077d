//! Files that use an outside submodule which they do not import, and so count on another import to load it.

use std::cell::OnceCell;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::model::{Family, Form, Import};
use crate::prover::paths::TreePath;
use crate::prover::project::is_vendored;
use crate::prover::project::python::is_standard;
use crate::prover::resolve::{DroppedImport, Spellers};
use crate::prover::tree::Snapshot;
use crate::prover::words::{is_among, top_package};
use crate::text;

/// The standard packages with submodules that loading them does not load.
const SPLIT_PACKAGES: &str = "concurrent ctypes curses dbm email html http importlib logging multiprocessing tkinter \
    unittest urllib wsgiref xml xmlrpc";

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

/// Whether a file uses a submodule that it does not import, of a standard package that `is_wanted`.
fn reaches_a_stranger(side: &Snapshot, path: &str, is_wanted: impl Fn(&str) -> bool) -> bool {
    let Ok(file) = side.file(path) else { return false };
    let is_imported = |module: String| {
        let mut wholes = file
            .imports
            .iter()
            .flat_map(|own| [own.source.clone(), format!("{}.{}", own.source, own.member)]);
        wholes.any(|whole| whole == module || whole.starts_with(&format!("{module}.")))
    };
    file.items.iter().flat_map(|item| &item.references).any(|used| match used.path.as_slice() {
        [first, second, _, ..] => {
            is_among(SPLIT_PACKAGES, first)
                && is_wanted(first)
                && second.starts_with(char::is_lowercase)
                && file.imports_named(first).any(|id| file.imports[id].form == Form::Module)
                && !is_imported(format!("{first}.{second}"))
        }
        _ => false,
    })
}

/// A file that spells the submodule `module`, and does not import it.
fn speller_of(side: &Snapshot, module: &str) -> Option<TreePath> {
    // The library loads this one itself.
    let (_, last) = module.rsplit_once('.').filter(|_| module != "os.path")?;
    let is_it = |own: &Import| format!("{}.{}", own.source, own.member).starts_with(module);
    Spellers::new(side).code_with(Family::Python, &[last]).into_iter().find(|path| {
        side.bytes(path).is_some_and(|text| text.contains_str(format!("{module}.")))
            && side.file(path).map_or(true, |file| !file.imports.iter().any(is_it))
    })
}

impl Borrowers {
    /// To load a submodule makes it a member of its package, for any file that has that.
    pub fn of(&self, side: &Snapshot, dropped: &DroppedImport) -> Option<TreePath> {
        let DroppedImport { import, path, is_still_loaded } = dropped;
        let package = top_package(&import.source);
        let is_split = is_among(SPLIT_PACKAGES, package);
        // The member that it took may be a submodule, which only it loaded.
        (is_split || !is_still_loaded).then_some(())?;
        // Any outside module may load a submodule, and one of the same package is likely to.
        let of_its_package = || {
            (is_split && !(import.form == Form::Module && import.source == package)).then_some(())?;
            let mut spellers = Spellers::new(side).code_with(Family::Python, &[package]).into_iter();
            spellers.find(|path| !is_vendored(path) && reaches_a_stranger(side, path, |it| it == package))
        };
        let of_another = || self.through(side, package).or_else(|| speller_of(side, &import.source));
        (path.clone().filter(|path| reaches_a_stranger(side, path, |_| true)))
            .or_else(of_its_package)
            .or_else(|| (!is_still_loaded).then(of_another)?)
    }

    /// One that may get its submodule by way of the outside package `loader`. Only a standard one's loads are known.
    fn through(&self, side: &Snapshot, loader: &str) -> Option<TreePath> {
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
