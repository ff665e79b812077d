#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use git_verify_chain::fuzzing::Commits;

/// Any repository will do, so it is this project's own.
static COMMITS: LazyLock<Commits> = LazyLock::new(|| {
    Commits::in_repository(Path::new(env!("CARGO_MANIFEST_DIR"))).expect("the project is a git checkout")
});

libfuzzer_sys::fuzz_target!(|case: &[u8]| COMMITS.prove(case).expect("every object is at hand"));
