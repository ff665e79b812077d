//! The comments that more than people read.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::prover::front::javascript::function_text::is_made_text;
use crate::prover::front::javascript::lookup::Lookup;
use crate::prover::model::{File, Kind, Span};
use crate::prover::project::node::is_typescript;
use crate::text;

pub fn reader_of(lookup: &Lookup, file: &File, span: &Span) -> Option<String> {
    static FOR_A_TOOL: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?x-u) ^/\*[!:] | ^/// \s* < | ^//[\#@] | [@\#]__[A-Z_]+__ | ==/?UserScript==
            | ^/[/*]+ \s* (eslint|globals?\s|exported\s|js[hl]int|istanbul|[cv]8\s|webpack[A-Z]|turbopack|\$Flow|flowlint|(?i:graphql|gql|html|css|sql)\s*\*/|(?i:translators):|i18n)
            | @(vite-|vitest-|jest-|refresh|license|preserve|internal|ngInject|ngNoInject|swagger|openapi|api\s|format|prettier|noformat|grant|match\s|bun|deno-|import\s)
            | \bimport\(",
        )
    });
    static TYPES: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r"(?-u)@(type|typedef|callback|template|satisfies|param|arg|argument|returns?|prop|property|this|enum|extends|augments|implements|overload|constructor|class|override|private|protected|readonly)\b",
        )
    });
    let comment = file.text(span.clone());
    let is_checked = || {
        file.source.contains_str("@ts-check") || {
            let settings = lookup.project().settings(&file.path);
            settings.is_on("checkJs") || settings.is_on("allowJs")
        }
    };
    let has_types = comment.starts_with(b"/**") && !is_typescript(&file.path) && TYPES.is_match(comment);
    let is_run = comment.contains_str("@import.meta.vitest");
    let mut around = file.items.iter().filter(|item| item.span.contains(&span.start));
    let is_text = ["Sync(__filename", "File(__filename"].iter().any(|it| file.source.contains_str(it))
        || around.any(|item| item.kind == Kind::Function && is_made_text(file, item.word()));
    (FOR_A_TOOL.is_match(comment) || is_run || lookup.project().may_list_styles(&file.path, comment))
        .then(|| "a tool".to_owned())
        .or_else(|| is_text.then(|| "its own file".to_owned()))
        .or_else(|| (has_types && is_checked()).then(|| "the type checker".to_owned()))
}
