//! `crypto` makes only the hashes that some package of the program links, so code may borrow one from any import.

use bstr::ByteSlice;

use super::names::Names;
use super::type_formats::own_files;
use crate::prover::paths::{self, TreePath};
use crate::prover::resolve::DroppedImport;
use crate::prover::words::fits_any;

/// The standard packages that link some hash. Any other from outside may.
const LINKERS: &str = "crypto/* expvar net/http* net/rpc* net/smtp";

/// A file that makes a hash by way of `crypto`, and whose own package links none.
pub fn borrower_of(names: &Names, dropped: &DroppedImport) -> Option<TreePath> {
    let (side, package) = (names.packages.side, dropped.import.source.as_str());
    let is_from_outside = package.split('/').next().is_some_and(|host| host.contains('.'));
    let has = |path: &str, source: &str| {
        side.summary(path).is_some_and(|file| file.loads.iter().any(|load| load.source == source))
    };
    let is_linked_beside =
        |path: &str, source: &str| side.files_in(paths::folder(path), ".go").iter().any(|it| has(it, source));
    if !(is_from_outside || fits_any(LINKERS, package))
        || dropped.path.as_ref().is_some_and(|path| is_linked_beside(path, package))
    {
        return None;
    }
    let borrows = |path: &&TreePath| {
        let text = side.bytes(path).filter(|text| text.contains_str("\"crypto\"")).unwrap_or_default();
        let hashes = [
            ("MD5", "md5"),
            ("SHA1", "sha1"),
            ("SHA2", "sha256"),
            ("SHA384", "sha512"),
            ("SHA512", "sha512"),
        ];
        says!(&text, r"(?-u)\.(New|Available)\(\)|\.New[,)]")
            && hashes.iter().any(|(name, home)| {
                text.contains_str(format!("crypto.{name}"))
                    && !is_linked_beside(path, &format!("crypto/{home}"))
            })
    };
    own_files(names).find(borrows).cloned()
}
