//! The classes that code may write to an object stream, which then holds their names.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::classes::direct_members;
use super::world::World;
use crate::prover::model::ItemRef;
use crate::text;

/// How the names of the JDK's serialisable types end.
const SERIALISABLE: &str =
    "Date Enum Error Exception Externalizable List Map Number Serializable Set Throwable";

impl World<'_> {
    /// Whether the class can be serialised, and code that ships opens an object stream.
    pub fn is_serialised(&self, class: &ItemRef) -> bool {
        static OPENING: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)\b(Object(In|Out)putStream\(|extends\s+Object(In|Out)putStream\b)")
        });
        let find = || {
            let mut shipped =
                self.project.packages().all_files().filter(|path| !self.project.is_among_tests(path));
            shipped.any(|path| OPENING.is_match(&self.side.bytes(path).unwrap_or_default()))
        };
        let is_a_sign = |base: &String| SERIALISABLE.split(' ').any(|name| base.ends_with(name));
        let has_an_id = || {
            self.hierarchy(class).iter().flat_map(direct_members).any(|it| it.has_word("serialVersionUID"))
        };
        *self.known.has_object_streams.get_or_init(find)
            && (self.ancestry(class).iter().any(is_a_sign) || has_an_id())
    }
}
