//! The systems on which a package cannot be built, although no constraint of its own says so.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::is_exported;
use super::flow::spelled_members;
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
/// What `syscall` has on each system, without the functions that take a descriptor, whose type differs.
const PORTABLE_CALLS: &str = "AF_INET* AF_UNIX AF_UNSPEC BytePtrFromString ByteSliceFromString Chdir Chmod Chown Clearenv Conn \
    E* ForkLock Getegid Getenv Geteuid Getgid Getgroups Getpagesize Getpid Getppid Gettimeofday Getuid Getwd IPPROTO_IP \
    IPPROTO_IPV6 IPPROTO_TCP IPPROTO_UDP IPV6_V6ONLY IP_TOS IP_TTL Lchown Link Mkdir NsecToTimespec NsecToTimeval O_APPEND \
    O_CLOEXEC O_CREAT O_EXCL O_NOCTTY O_NONBLOCK O_RD* O_SYNC O_TRUNC O_WRONLY RawConn Readlink Rename Rmdir SHUT_* SIGABRT \
    SIGALRM SIGBUS SIGFPE SIGHUP SIGILL SIGINT SIGKILL SIGPIPE SIGQUIT SIGSEGV SIGTERM SIGTRAP SOCK_DGRAM SOCK_RAW \
    SOCK_SEQPACKET SOCK_STREAM SOL_SOCKET SOMAXCONN SO_BROADCAST SO_KEEPALIVE SO_LINGER SO_RCVBUF SO_REUSEADDR SO_SNDBUF \
    S_IF* S_ISGID S_ISUID S_ISVTX Setenv Signal Sockaddr SockaddrInet4 SockaddrInet6 SockaddrUnix Stderr Stdin Stdout Symlink \
    TCP_NODELAY Timespec TimespecToNsec Timeval Unlink Unsetenv Utimes UtimesNano WaitStatus";
const ALL: [&str; 3] = ["darwin", "linux", "windows"];

type Systems = BTreeSet<&'static str>;

/// A file of a package, without its tests.
struct Source {
    path: TreePath,
    built: Systems,
    /// Those on which it needs what neither its package nor a library has there.
    lacked: Systems,
}

#[derive(Default)]
pub struct Platforms {
    sources: RefCell<FxHashMap<String, Rc<[Source]>>>,
    lacked: RefCell<FxHashMap<String, Systems>>,
}

/// Each word that only some systems declare, with those.
fn narrow_words(packages: &Packages, sources: &[Source]) -> FxHashMap<String, Systems> {
    let mut declared: FxHashMap<String, Systems> = FxHashMap::default();
    for source in sources.iter().filter(|_| sources.iter().any(|it| it.built.len() < ALL.len())) {
        for word in packages.side.summary(&source.path).iter().flat_map(|summary| &summary.declares) {
            declared.entry(word.clone()).or_default().extend(&source.built);
        }
    }
    declared.retain(|_, on| (1..ALL.len()).contains(&on.len()));
    declared
}

fn lacked_by(packages: &Packages, source: &Source, narrow: &FxHashMap<String, Systems>) -> Systems {
    let (side, path) = (packages.side, &source.path);
    let Some(summary) = side.summary(path) else { return Systems::new() };
    let imports = |package: &str| {
        summary.loads.iter().any(|it| paths::is_under(&it.source, package) || it.source == package)
    };
    let libraries = LACKED.iter().filter(|(package, _)| imports(package));
    let mut lacked: Systems = libraries.flat_map(|(_, on)| on.iter().copied()).collect();
    let calls_the_system = source.built.len() == ALL.len() && imports("syscall");
    let may_lack_one =
        || narrow.iter().any(|(word, on)| !source.built.is_subset(on) && side.spells(path, word));
    let Some(file) = (calls_the_system || may_lack_one()).then(|| side.file(path).ok()).flatten() else {
        return lacked;
    };
    for item in file.all_items() {
        let calls = item.references.iter().filter(|used| calls_the_system && used.first() == "syscall");
        let mut names = calls.filter_map(|used| used.rest().first());
        lacked.extend(names.any(|name| !fits_any(PORTABLE_CALLS, name)).then_some("windows"));
        let own = item.references.iter().map(|used| used.first().to_owned());
        let own = own.filter(|word| file.imports_named(word).next().is_none());
        // An exported member may as well be a library's.
        let words = own.chain(spelled_members(&item).filter(|word| !is_exported(word)));
        lacked.extend(words.filter_map(|word| narrow.get(&word)).flat_map(|on| source.built.difference(on)));
    }
    lacked
}

impl Platforms {
    fn sources(&self, packages: &Packages, folder: &str) -> Rc<[Source]> {
        let find = || {
            let folder = packages.folder(folder);
            let source = |path: &TreePath| {
                let text = packages.side.bytes(path).unwrap_or_default();
                let head = text.split_str("\npackage ").next().unwrap_or_default().to_str_lossy();
                Source { path: path.clone(), built: systems_of(path, &head), lacked: Systems::new() }
            };
            let built =
                folder.files.iter().filter(|path| is_own(path) && !is_test(path) && folder.is_imported(path));
            let mut sources = built.map(source).collect_vec();
            let narrow = narrow_words(packages, &sources);
            sources.iter_mut().for_each(|own| own.lacked = lacked_by(packages, own, &narrow));
            sources.into()
        };
        Rc::clone(self.sources.borrow_mut().entry(folder.to_owned()).or_insert_with(find))
    }

    /// Whether the package, or one that it imports on that system, has no file or lacks something there.
    fn fails_on(&self, packages: &Packages, folder: &str, system: &str) -> bool {
        let (mut pending, mut seen) = (vec![folder.to_owned()], FxHashSet::default());
        while let Some(next) = pending.pop() {
            let sources = self.sources(packages, &next);
            let built = sources.iter().filter(|it| it.built.contains(system)).collect_vec();
            if (built.is_empty() && !sources.is_empty()) || built.iter().any(|it| it.lacked.contains(system))
            {
                return true;
            }
            let imported = built.iter().flat_map(|it| packages.imported_by(&it.path));
            pending.extend(imported.filter(|it| seen.insert(it.clone())));
        }
        false
    }

    /// The users of an item need all of its package, and all that this imports.
    pub fn burdens(&self, packages: &Packages, item: &ItemRef) -> Meaning {
        let (path, folder) = (&item.file.path, paths::folder(&item.file.path));
        if is_test(path) || item.binds.is_empty() || !packages.changed.contains(path) {
            return Meaning::new();
        }
        let find = || ALL.into_iter().filter(|system| self.fails_on(packages, folder, system)).collect();
        let mut known = self.lacked.borrow_mut();
        let lacked = known.entry(folder.to_owned()).or_insert_with(find).iter();
        lacked.map(|system| Binding::burden(GoFact::NoBuildOn(system))).collect()
    }
}
