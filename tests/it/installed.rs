//! Lets a test that needs another program be skipped. The oracle shares this file.

use std::path::Path;

/// Whether `program` is installed. If not, the test is skipped aloud, unless CI requires it.
pub fn is_installed(program: &str) -> bool {
    let found = Path::new(program).is_absolute() && Path::new(program).exists()
        || std::env::split_paths(&std::env::var_os("PATH").unwrap())
            .any(|folder| folder.join(program).is_file());
    if !found {
        assert!(std::env::var_os("VERIFY_CHAIN_REQUIRE_TOOLS").is_none(), "{program} is required");
        // Straight to stderr, since the harness hides what a passing test prints.
        std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED: no {program}\n").as_bytes())
            .unwrap();
    }
    found
}
