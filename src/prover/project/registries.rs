//! Java's service files and OSGi manifests.

use bstr::ByteSlice;

use crate::prover::paths;

/// Whether the file is named after a service, and lists the classes that provide it.
pub fn lists_providers(path: &str) -> bool {
    paths::folder(path).ends_with("META-INF/services")
}

pub fn lists_packages(path: &str) -> bool {
    paths::name(path) == "MANIFEST.MF"
}

/// How the folder of a listed package ends, and the entry's attributes.
pub fn package_entry(line: &[u8]) -> Option<(String, &[u8])> {
    let (package, attributes) = line.strip_prefix(b" ")?.split_once_str(";")?;
    Some((format!("/{}", package.replace(".", "/").as_bstr()), attributes))
}
