//! The systems on which a package cannot be built, although no constraint of its own says so.

use std::cell::RefCell;
use std::collections::BTreeSet;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;

use super::packages::Packages;
use crate::prover::model::facts::GoFact;
use crate::prover::model::{Binding, ItemRef, Meaning};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::go::{is_own, is_test, systems_of};
use crate::prover::words::fits_any;

/// The packages that one system lacks, or all others do.
const LACKED: [(&str, &[&str]); 4] = [
    ("log/syslog", &["windows"]),
    ("golang.org/x/sys/unix", &["windows"]),
    ("golang.org/x/sys/windows", &["darwin", "linux"]),
    ("syscall/js", &["darwin", "linux", "windows"]),
];
/// What `syscall` has on each system, among its commoner names.
const PORTABLE_CALLS: &str = "AF_INET* Chdir Chmod Close Conn E* Getenv Getgid Getpid Getppid Getuid Getwd IPPROTO_TCP \
    O_APPEND O_CLOEXEC O_CREAT O_EXCL O_NONBLOCK O_RD* O_SYNC O_TRUNC O_WRONLY RawConn Rename SIGABRT SIGALRM SIGHUP SIGINT \
    SIGKILL SIGPIPE SIGQUIT SIGSEGV SIGTERM SOCK_DGRAM SOCK_STREAM SOL_SOCKET SO_REUSEADDR S_IF* Signal Std* SysProcAttr \
    Unlink WaitStatus";

type Systems = BTreeSet<&'static str>;

#[derive(Default)]
pub struct Platforms {
    by_folder: RefCell<FxHashMap<String, Systems>>,
}

/// Where a file that is built needs what is not there.
fn lacked_by(packages: &Packages, path: &TreePath, systems: &FxHashMap<&TreePath, Systems>) -> Systems {
    let (side, folder) = (packages.side, packages.folder(paths::folder(path)));
    let Some(summary) = side.summary(path) else { return Systems::new() };
    let imports = |package: &str| {
        summary.loads.iter().any(|load| paths::is_under(&load.source, package) || load.source == package)
    };
    let mut lacked: Systems = LACKED
        .iter()
        .filter(|(package, _)| imports(package))
        .flat_map(|(_, on)| on.iter().copied())
        .collect();
    let Some(own) = systems.get(path) else { return lacked };
    let is_beside_narrower_files = systems.values().any(|other| !own.is_subset(other));
    let file = (imports("syscall") || is_beside_narrower_files).then(|| side.file(path).ok()).flatten();
    for used in file.iter().flat_map(|file| file.items.iter()).flat_map(|item| &item.references) {
        if used.first() == "syscall" && own.len() > 2 {
            lacked.extend(
                used.rest().first().filter(|name| !fits_any(PORTABLE_CALLS, name)).map(|_| "windows"),
            );
        }
        let homes = folder.declaring(&summary.package, used.first()).filter_map(|home| systems.get(home));
        let declared: Systems = homes.flatten().copied().collect();
        lacked.extend(own.difference(&declared).filter(|_| !declared.is_empty()));
    }
    lacked.intersection(own).copied().collect()
}

impl Platforms {
    fn lacked_in(&self, packages: &Packages, folder: &str) -> Systems {
        let find = || {
            let folder = packages.folder(folder);
            let built = || {
                folder.files.iter().filter(|path| is_own(path) && !is_test(path) && folder.is_imported(path))
            };
            let head = |path: &str| {
                let text = packages.side.bytes(path).unwrap_or_default();
                text.split_str("\npackage ").next().unwrap_or_default().to_str_lossy().into_owned()
            };
            let systems = built().map(|path| (path, systems_of(path, &head(path)))).collect();
            built().flat_map(|path| lacked_by(packages, path, &systems)).collect()
        };
        self.by_folder.borrow_mut().entry(folder.to_owned()).or_insert_with(find).clone()
    }

    /// The users of an item need all of its package, and all that this imports.
    pub fn burdens(&self, packages: &Packages, item: &ItemRef) -> Meaning {
        let path = &item.file.path;
        if is_test(path) || item.binds.is_empty() || !packages.changed.contains(path) {
            return Meaning::new();
        }
        let folders = packages.closure(vec![paths::folder(path).to_owned()]);
        let lacked: Systems = folders.iter().flat_map(|folder| self.lacked_in(packages, folder)).collect();
        lacked.into_iter().map(|system| Binding::burden(GoFact::NoBuildOn(system))).collect()
    }
}
