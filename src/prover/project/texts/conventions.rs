//! Files whose name or place means something although nothing spells it.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use crate::prover::paths;
use crate::prover::project::{self, build_lists};
use crate::prover::tree::Snapshot;
use crate::text;

/// Whether a tool looks for the file by its name, and applies it to the folder that it is in.
pub fn is_found_by_name(path: &str) -> bool {
    const NAMES: [&str; 12] = [
        "conftest.py",
        "tox.ini",
        "mypy.ini",
        "ruff.toml",
        "MANIFEST.in",
        "py.typed",
        "go.sum",
        "package-lock.json",
        "rustfmt.toml",
        "clippy.toml",
        "rust-toolchain.toml",
        "lombok.config",
    ];
    let name = paths::name(path);
    let is_hidden = name.starts_with('.') && !name.ends_with("keep");
    let is_a_tools = name.rsplit('.').nth(1) == Some("config") && name.matches('.').count() == 2;
    is_hidden || is_a_tools || NAMES.contains(&name) || project::governs_its_folder(path)
}

/// Whether a tool that is given the folder, or is run in it, takes this file.
pub fn is_a_default_of_its_folder(path: &str, text: &[u8]) -> bool {
    let name = paths::name(path).as_bytes();
    says!(
        name,
        r"(?x-u) ^( (GNU)?[Mm]akefile(\.am|\.in)? | CMakeLists\.txt | meson\.build | BUILD(\.bazel)? | SConstruct
            | (Docker|Container|Proc|Jenkins|Rake|Gem|[Jj]ust)file | (docker-)?compose\.ya?ml | mkdocs\.yml
            | index\.html | (__main__|sitecustomize|noxfile)\.py )$"
    ) || (says!(name, r"(?-u)^(admin|apps|models|tasks)\.py$") && says!(text, r"(?-u)django|celery"))
}

/// The part of its path by which a framework or a host offers the file.
pub fn published_name(path: &str, is_source: bool) -> Option<&str> {
    static OF_CODE: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?-u:(^|/))(?<name>(management/commands|templatetags)/[^_/][^/]*\.py|db/migration/[^/]*\.java)$",
        )
    });
    static OF_DATA: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(^|/)(?<name>public/.*$|\.github/workflows/|(main|test)/resources/([^/]*$|META-INF/))",
        )
    });
    Some(if is_source { &OF_CODE } else { &OF_DATA }.captures(path)?.name("name")?.as_str())
}

/// The recorded results that the tests of a source file find by its name.
pub fn snapshots_of(side: &Snapshot, path: &str) -> Vec<String> {
    let folders = ["__snapshots__", "snapshots"].map(|name| paths::join(paths::folder(path), name));
    let is_its_own = |other: &String| {
        let name = paths::name(other);
        paths::stem(name).split("__").any(|part| part == paths::stem(path))
    };
    folders.iter().flat_map(|folder| side.files_in(folder, "")).filter(is_its_own).collect()
}

/// The stand-ins that a test runner finds by the name of a module.
pub fn mocks_of(side: &Snapshot, path: &str) -> Vec<String> {
    let mocks = side.files_in(&paths::join(paths::folder(path), "__mocks__"), "");
    mocks.into_iter().filter(|mock| paths::stem(mock) == paths::stem(path)).collect()
}

/// Whether the file stands in for a package, which it does only from a folder of this name.
pub fn mocks_a_package(side: &Snapshot, path: &str) -> bool {
    let (folder, is_its_own) =
        (paths::folder(path), |other: &String| paths::stem(other) == paths::stem(path));
    paths::name(folder) == "__mocks__" && !side.files_in(paths::folder(folder), "").iter().any(is_its_own)
}

/// The bundle that a translation belongs to, with the part of its own name that says the language.
pub fn bundle_of(path: &str) -> Option<(String, &str)> {
    static TRANSLATION: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r"^(.*?)(_[a-z]{2}(?:_[A-Z]{2})?)\.properties$"));
    let (_, [base, language]) = TRANSLATION.captures(path)?.extract();
    Some((format!("{base}.properties"), language))
}

/// Whether the file holds objects, with the modules and names of their classes.
pub fn is_pickled(path: &str, source: &[u8]) -> bool {
    paths::has_ending(path, &["pkl", "pickle", "pck", "joblib", "ser", "pt"])
        || says!(source, r"(?s-u)^(\x80[\x02-\x05]|\(?c[\w.]+\n\w+\n.*\.\s*$)")
}

/// How code asks for the place of the package in `folder`.
pub fn places_of_a_package(folder: &str) -> [String; 3] {
    let name = paths::name(folder);
    [format!("{name}.__path__"), format!("{name}.__file__"), format!("files({name}")]
}

/// Whether code takes that place for itself somewhere, and not just as the way to something in it.
pub fn may_stop_at(source: &[u8], place: &str) -> bool {
    let mut rests = source.find_iter(place).filter_map(|at| source.get(at + place.len()..));
    !place.starts_with('.')
        && rests.any(|rest| !says!(rest, r#"(?-u)^(\[0\]\)?|\)(\.parent)?)\s*[,/+]\s*["']/?\w+["'/]"#))
}

/// Whether the file's patterns are compared where names are resolved, and so need not be as text.
pub fn is_read_by_a_resolver(path: &str) -> bool {
    matches!(paths::name(path), "tsconfig.json" | "jsconfig.json")
}

/// Whether a tool loads the file as its settings or tasks.
pub fn is_read_for_its_names(path: &str) -> bool {
    says!(
        path.as_bytes(),
        r"(?-u)(\.conf|(^|/)(docs?/(source/)?conf|celeryconfig|conanfile|dodo|fabfile|locustfile|noxfile))\.py$"
    )
}

/// Most of its paths are inside other projects.
pub fn is_a_lock_file(path: &str) -> bool {
    paths::extension(path) == "lock"
        || (["-lock.", "shrinkwrap."].iter().any(|word| paths::name(path).contains(word))
            && paths::has_ending(path, &["json", "toml", "yaml", "yml"]))
}

/// Whether each line of the file is about the files that a pattern matches.
pub fn lists_patterns(path: &str) -> bool {
    says!(paths::name(path).as_bytes(), r"(?-u)^(\.\w+ignore|\.gitattributes|CODEOWNERS|MANIFEST\.in)$")
}

pub fn may_list_a_folder(source: &[u8]) -> bool {
    says!(
        source,
        r"(?-u)iter_modules|walk_packages|listdir|iterdir|scandir|readdir|ReadDir|read_dir|ParseDir|Walk(Dir)?\(|listFiles|\.r?glob\(\W*[\w\[\]-]*\*(\.py)?\W"
    )
}

/// A file for which [`runs_documents`] holds has one of these.
pub const SIGNS_OF_A_RUN_DOCUMENT: [&str; 3] = ["doctest", "xdoctest", "Sybil"];

/// Whether a script, a setting or code may have the examples in the document at `path` run.
pub fn runs_documents(source: &[u8], path: &str) -> bool {
    let names_it = |line: &[u8]| line.contains_str("doctest") && line.contains_str(paths::name(path));
    says!(source, r"(?-u)doctest.glob|testfile|DocFile|-m\s+x?doctest|ext\.doctest|Sybil")
        || source.lines().any(names_it)
}

/// A file for which [`asks_for_the_scripts_folder`] holds has one of these.
pub const SIGNS_OF_A_SCRIPTS_FOLDER: [&str; 3] = ["sys.path[0]", "sys.argv[0]", "process.argv[1]"];

/// Whether code takes the folder of whichever script was started.
pub fn asks_for_the_scripts_folder(source: &[u8]) -> bool {
    says!(
        source,
        r"(?x-u) sys\.path\[0\] \s* ([^\s=!]|$) | dirname\( [\w.(]* (sys\.argv\[0\]|process\.argv\[1\])
            | sys\.argv\[0\]\) [\w.()]* \.parent"
    )
}

pub fn may_patch(source: &[u8]) -> bool {
    says!(source, r"(?-u)patch|setattr|delattr")
}

/// Whether the name starts with a number, as that of a migration does, which says when the file is used.
pub fn is_numbered(path: &str) -> bool {
    let name = paths::name(path);
    let number = name.strip_prefix('V').unwrap_or(name);
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.len() < number.len() && rest.starts_with(['_', '-', '.'])
}

/// Whether a list of such files is compiled or installed, and never run or joined in its order.
pub fn is_order_free(path: &str) -> bool {
    build_lists::is_compiled(path)
        || paths::has_ending(path, &["h", "hh", "hpp", "hxx", "py", "pyi", "java", "go", "rs", "proto"])
}

/// Whether a file is where projects keep the input and the expected output of their tests.
pub fn is_a_sample(path: &str) -> bool {
    says!(
        path.as_bytes(),
        r"(?i-u)(^|/)(_*(test[-_]?data|(\w+_)?fixtures?|snapshots?|golden|baselines?)_*|test/resources|tests/ui)/"
    )
}

/// Whether a build file, or a resource that a build fills in, uses the group of its artifact as a package.
pub fn makes_a_package_of_a_group(text: &[u8]) -> bool {
    says!(
        text,
        r"(?x-u) [$@] \{? ((root)?[pP]roject\.|parent\.|pom\.)* group(Id)? [}@]? [./]\w | group(Id)?\}?\s*\+ | >\$\{project\.groupId\}</\w*[pP]ackage"
    )
}

/// The endings that code puts after a variable, to make the name of a file.
pub fn endings_added_in(code: &[u8]) -> impl Iterator<Item = String> {
    static ADDED: LazyLock<regex::bytes::Regex> =
        LazyLock::new(|| text::byte_pattern(r#"(?-u)(?:\+\s*["']|with_suffix\(["']|\}|%s)\.(\w+)["'`]"#));
    text::captured(&ADDED, code)
}
