//! The types that JSDoc comments import.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

use crate::prover::model::{Body, Mention, Reference, Span, Timing, TokenKind};
use crate::text;

/// Each is a specifier, then the name that is taken if the text has one there.
pub fn imports_in(comment: &[u8]) -> Vec<Vec<String>> {
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        text::pattern(
            r#"(?-u)\bimport\(\s*['"]([!#-&(-~]+)['"]\s*\)(?:\.(\w+))?|@import\b([\w\s{},*]*)\bfrom\s*['"]([!#-&(-~]+)['"]"#,
        )
    });
    if !comment.starts_with(b"/**") || !comment.contains_str("import") || !comment.contains(&b'{') {
        return Vec::new();
    }
    let paths = |found: regex::Captures| -> Vec<Vec<String>> {
        let part = |index: usize| found.get(index).map(|part| part.as_str().to_owned());
        let Some((clause, specifier)) = part(3).zip(part(4)) else {
            return vec![part(1).into_iter().chain(part(2)).collect()];
        };
        let listed = clause.split_once('{').map_or("", |(_, listed)| listed).split(',');
        let names = listed
            .filter_map(|entry| entry.split([' ', '\t', '\r', '\n', '*', '}']).find(|word| !word.is_empty()));
        let taken: Vec<_> = names.map(|name| vec![specifier.clone(), name.to_owned()]).collect();
        if taken.is_empty() { vec![vec![specifier]] } else { taken }
    };
    IMPORT.captures_iter(&comment.to_str_lossy()).flat_map(paths).collect()
}

/// A `@typedef` that only gives an imported type a name.
pub struct Typedef {
    pub span: Span,
    pub specifier: Span,
    /// The specifier, then the name.
    pub path: Vec<String>,
}

/// The tags of a comment that does nothing but import types.
pub fn only_imports(comment: &[u8]) -> Option<Vec<Typedef>> {
    static TYPEDEF: LazyLock<Regex> =
        LazyLock::new(|| text::pattern(r#"(?-u)@typedef \{import\(['"]([!#-&(-~]+)['"]\)\.(\w+)\} \w+"#));
    let text = comment.to_str().ok().filter(|text| text.starts_with("/**") && text.contains("@typedef"))?;
    let is_frame = |between: &str| {
        let is_a_border = |piece: &str| matches!(piece, "/**" | "*" | "*/");
        between.split_ascii_whitespace().all(is_a_border)
    };
    let one = |found: regex::Captures| {
        let (specifier, name) = found.get(1).zip(found.get(2))?;
        let path = vec![specifier.as_str().to_owned(), name.as_str().to_owned()];
        Some(Typedef { span: found.get(0)?.range(), specifier: specifier.range(), path })
    };
    TYPEDEF.split(text).all(is_frame).then(|| TYPEDEF.captures_iter(text).filter_map(one).collect())
}

/// Adds a reference for each to the item that has the comment.
pub fn mention_imports(Body { source, items, .. }: &mut Body) {
    for item in items.iter_mut() {
        for comment in item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_))) {
            let paths = imports_in(source.get(comment.span()).unwrap_or_default());
            item.references.extend(paths.into_iter().map(|path| Reference {
                mention: Mention::Imported,
                path,

                offset: comment.start as usize,
                timing: Timing::Never,
                ..Reference::default()
            }));
        }
    }
}
