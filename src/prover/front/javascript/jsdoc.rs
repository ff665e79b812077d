//! The types that JSDoc comments import, declare and name.

use std::sync::LazyLock;

use bstr::ByteSlice;
use itertools::Itertools;
use regex::Regex;

use crate::prover::model::{Body, Copying, File, Item, Kind, Mention, Reference, Span, Timing, TokenKind};
use crate::prover::words::{qualified_words, words};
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

/// An item's JSDoc comments. A tag that only imports a type is an item of its own.
fn comments_of<'f>(file: &'f File, item: &'f Item) -> impl Iterator<Item = &'f [u8]> {
    let prose = item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_)));
    let comments = prose.map(|token| file.text(token.span())).filter(|text| text.starts_with(b"/**"));
    let is_a_tag = item.kind == Kind::Comment && item.copying == Copying::PerFile;
    comments.chain(is_a_tag.then(|| file.text(item.span.clone())))
}

struct Tag<'t> {
    name: &'t [u8],
    /// What is in the braces after the name, if there are any.
    braced: &'t [u8],
    rest: &'t [u8],
}

fn tags(comment: &[u8]) -> impl Iterator<Item = Tag<'_>> {
    comment.split_str("@").skip(1).filter_map(|text| {
        let name = words(text).next()?;
        let text = text.strip_prefix(name)?.trim_start_with(|c| c == '*' || c.is_whitespace());
        let mut depth = 0_isize;
        let end = text.iter().position(|byte| {
            depth += isize::from(*byte == b'{') - isize::from(*byte == b'}');
            depth <= 0
        });
        let (braced, rest) = text.split_at_checked(end.unwrap_or(text.len()))?;
        Some(Tag { name, braced, rest })
    })
}

/// The names that the comments of an item give to types.
pub fn declared_by(file: &File, item: &Item) -> Vec<String> {
    let mut names = Vec::new();
    for Tag { name, braced, rest } in comments_of(file, item).flat_map(tags) {
        match name {
            b"typedef" | b"callback" => names.extend(words(rest).next()),
            b"import" => names.extend(words(braced).chain(words(rest).take_while(|word| *word != b"from"))),
            _ => {}
        }
    }
    names.into_iter().filter(|name| *name != b"as").map(|name| name.to_str_lossy().into_owned()).collect()
}

/// The names, each with its qualifiers, in the types that the comments of an item spell.
pub fn named_by(file: &File, item: &Item) -> Vec<Vec<String>> {
    static NO_NAME: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        text::byte_pattern(r#"(?-u)import\([^)]*\)[.\w]*|'[^']*'|"[^"]*"|[{,(][\s*]*\w+\??:"#)
    });
    let types = comments_of(file, item).flat_map(tags).filter(|tag| tag.name != b"import");
    let pieces = types.flat_map(|tag| NO_NAME.split(tag.braced));
    pieces
        .flat_map(|piece| qualified_words(piece, 0..piece.len(), "."))
        .map(|(_, path)| path)
        .unique()
        .collect()
}
