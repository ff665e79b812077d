//! What a file's path and its build constraints say about when it is built.

use std::collections::BTreeSet;

use crate::prover::model::facts::GoFact;
use crate::prover::paths;
use crate::prover::tree::Snapshot;
use crate::prover::words::is_among;

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris \
    wasip1 windows zos";
const PROCESSORS: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 \
    mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

/// A constraint to one platform says the same as a file name that ends in it.
pub fn constraint(line: &str) -> GoFact {
    match line.split_once("build ") {
        Some((_, name)) if is_among(SYSTEMS, name) || is_among(PROCESSORS, name) => {
            GoFact::Platform(name.to_owned())
        }
        _ => GoFact::Constraint(line.to_owned()),
    }
}

pub fn is_test(path: &str) -> bool {
    path.ends_with("_test.go")
}

/// Whether the go command passes over a file or folder of this name.
pub fn is_ignored(name: &str) -> bool {
    name.starts_with(['_', '.']) || name == "testdata"
}

/// The folder around the outermost vendor folder that holds `folder`, if one does.
pub fn vendoring(folder: &str) -> Option<&str> {
    paths::ancestors(folder).filter(|outer| paths::name(outer) == "vendor").last().map(paths::folder)
}

/// Where dependencies were kept before there were vendor folders.
pub const WORKSPACE: &str = "_workspace/src/";

/// As opposed to a copy of a dependency.
pub fn is_own(path: &str) -> bool {
    vendoring(paths::folder(path)).is_none() && !path.contains(WORKSPACE)
}

pub fn has_sources(side: &Snapshot, folder: &str) -> bool {
    side.folder(folder).is_some_and(|tree| tree.entries().any(|(name, _)| name.ends_with(".go")))
}

/// A name may end in `_system`, `_processor`, or both in that order.
pub fn name_conditions(path: &str) -> Vec<GoFact> {
    let stem = paths::stem(path);
    let mut endings: Vec<&str> = stem.strip_suffix("_test").unwrap_or(stem).split('_').skip(1).collect();
    let mut take = |known: &str| endings.pop_if(|ending| is_among(known, ending)).map(str::to_owned);
    let facts = [
        take(PROCESSORS).map(GoFact::Platform),
        take(SYSTEMS).map(GoFact::Platform),
        is_test(path).then_some(GoFact::TestFile),
        path.split('/').any(is_ignored).then_some(GoFact::IgnoredName),
        vendoring(paths::folder(path)).map(|_| GoFact::Vendored),
    ];
    facts.into_iter().flatten().collect()
}

pub fn is_native(path: &str) -> bool {
    paths::has_ending(
        path,
        &["s", "S", "sx", "syso", "h", "c", "cc", "cpp", "cxx", "hh", "hpp", "m", "f", "swig"],
    )
}

/// The assembly, objects and C that are built with the Go files of a folder.
pub fn native_files(side: &Snapshot, folder: &str) -> Vec<String> {
    let mut files = side.files_in(folder, "");
    files.retain(|path| is_native(path));
    let uses_cgo = |path: &String| {
        side.summary(path).is_some_and(|file| file.loads.iter().any(|load| load.source == "C"))
    };
    let is_built = files.is_empty()
        || files.iter().any(|path| paths::has_ending(path, &["s", "syso"]))
        || side.files_in(folder, ".go").iter().any(uses_cgo);
    if is_built { files } else { Vec::new() }
}

/// Which of the three commonest systems build a file, by its name and by the text above its package clause.
pub fn systems_of(path: &str, head: &str) -> BTreeSet<&'static str> {
    let lines = head.lines().filter(|line| line.starts_with("//go:build") || line.starts_with("// +build"));
    let tags = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '!'));
    let by_name = name_conditions(path).into_iter().filter_map(|fact| match fact {
        GoFact::Platform(name) => Some(name),
        _ => None,
    });
    let tags: Vec<String> = tags.map(str::to_owned).chain(by_name).collect();
    let is_any_named = tags.iter().any(|tag| is_among(SYSTEMS, tag) || tag == "unix" || tag == "ignore");
    let builds = |system: &&str| {
        let means_it = |tag: &str| tag == *system || (tag == "unix" && *system != "windows");
        tags.iter().any(|tag| means_it(tag))
            || (!is_any_named && !tags.iter().any(|tag| tag.strip_prefix('!').is_some_and(means_it)))
    };
    ["darwin", "linux", "windows"].into_iter().filter(builds).collect()
}
