//! The names that a doc comment links to.

use std::sync::LazyLock;

use regex::Regex;

use crate::prover::front::syntax::Node;
use crate::prover::front::writer::Writer;
use crate::prover::model::{Handling, Mention, Namespace, Reference, Timing};
use crate::text;

/// Writes a doc comment with a reference for each link, and returns whether it is one.
pub fn write_doc_comment(writer: &mut Writer, comment: Node) -> bool {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r"(?:\{@(?:link|linkplain|value)|@see|@throws)(?:[ \t]*\r?\n[ \t]*\*[ \t]*|[ \t]+)((?:\w+(?:\.\w+)*)?#\w+|\w+(?:\.\w+)*)(\()?",
        )
    });
    let Some(text) = str::from_utf8(comment.bytes()).ok().filter(|text| text.starts_with("/**")) else {
        return false;
    };
    let mut written = comment.start();
    for link in LINK.captures_iter(text) {
        let Some(name) = link.get(1) else { continue };
        let span = comment.start() + name.start()..comment.start() + name.end();
        let namespace = match (name.as_str().contains('#'), link.get(2)) {
            (false, _) => Namespace::Type,
            (true, None) => Namespace::Value,
            (true, Some(_)) => Namespace::Method,
        };
        let path =
            name.as_str().split(['.', '#']).filter(|word| !word.is_empty()).map(str::to_owned).collect();
        let reference = Reference {
            mention: Mention::Linked,
            path,
            namespace,
            offset: span.start,
            timing: Timing::Never,
            handling: Handling::Inspected,
            depth: 1,
            sees_members: true,
            ..Reference::default()
        };
        writer.comment(written..span.start);
        writer.reference(reference, span.clone());
        writer.mark(if namespace == Namespace::Type { "a type" } else { "a member" });
        written = span.end;
    }
    writer.comment(written..comment.end());
    true
}
