//! The strings, files and comments that can find a Go declaration by its name, or that a tool reads.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::discovery::prefix_of;
use super::state::GoRenaming;
use crate::prover::front::go::declarations::is_exported;
use crate::prover::front::go::generators::is_read_by_a_stringer;
use crate::prover::front::go::names::Names;
use crate::prover::model::{ItemRef, Kind, Span, TokenKind};
use crate::prover::paths;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{Declaration, Sort, Spelling};
use crate::text;

impl GoRenaming<'_> {
    pub fn is_found_by(&self, spelling: &Spelling, declaration: &Declaration) -> bool {
        static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(
                r#"(?-u)(Field|Method)ByName|"(plugin|go/ast|go/types|net/rpc|gorm\.io/\w+)"|/(cmpopts|mock|gomock)""#,
            )
        });
        static TOOL: LazyLock<Regex> = LazyLock::new(|| {
            text::byte_pattern(r"(?-u)-type\b|mock|gen\b|generate|stringer|\bgo (run|tool)\b")
        });
        let Spelling { source, span, medium, is_partial, .. } = spelling;
        let (word, path) = (declaration.at.word(), &declaration.at.file.path);
        let (before, after) =
            (source.get(..span.start).unwrap_or_default(), source.get(span.end..).unwrap_or_default());
        let lead = before.rsplit_str("\n").next().unwrap_or_default();
        let is_go = paths::extension(spelling.path) == "go";
        let is_a_member = declaration.sort == Sort::Member;
        let is_in_reach = is_exported(&word) || paths::folder(spelling.path) == paths::folder(path);
        let is_a_whole_string = lead
            .last()
            .zip(after.first())
            .is_some_and(|(open, close)| b"\"`.".contains(open) && b"\"`".contains(close));
        let folder = self.names.packages.folder(paths::folder(path));
        let is_qualified = [folder.package_of(path), paths::name(paths::folder(path))]
            .iter()
            .any(|package| !package.is_empty() && lead.ends_with_str(format!("{package}.")));
        let is_in_an_action = before.rfind("{{") > before.rfind("}}");
        match declaration.kind {
            _ if matches!(declaration.sort, Sort::Local | Sort::Alias) => false,
            _ if *is_partial => is_go && is_exported(&word) && LOOKUP.is_match(source),
            _ if *medium == Medium::Comment => is_in_reach || is_qualified,
            _ if is_go && is_a_whole_string && is_in_reach && LOOKUP.is_match(source) => true,
            // A template that code puts together may have its braces elsewhere.
            _ if is_a_member => {
                is_exported(&word)
                    && (is_in_an_action
                        || (lead.ends_with(b".")
                            && (source.contains_str("{{") && !is_go || lead.ends_with(b"\"."))))
                    || (!is_go && is_exported(&word) && lead.ends_with(b".") && is_a_template(spelling.path))
            }
            Kind::Function if prefix_of(&word, path).is_some() => !is_go || lead.contains_str("run"),
            Kind::Variable
                if lead.ends_with(b".") && (source.contains_str("-X") || source.contains_str("ldflags")) =>
            {
                true
            }
            // A message may name the function that it is from.
            Kind::Function if is_go => {
                is_qualified && (lead.contains(&b'/') || after.starts_with(b"(") || is_a_whole_string)
            }
            _ if is_go => is_qualified,
            _ => {
                is_qualified
                    || TOOL.is_match(lead)
                    || paths::name(spelling.path).contains("mock")
                    || (is_in_reach && is_a_template(spelling.path) && source.contains_str("package "))
            }
        }
    }
}

fn is_a_template(path: &str) -> bool {
    paths::has_ending(path, &["tmpl", "tpl", "gotmpl", "gohtml", "templ", "template", "in", "y"])
}

pub fn reader_of(names: &Names, item: &ItemRef, span: Span) -> Option<&'static str> {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(
            r#"(?-u)^(//|/\*)([a-z0-9]+:[a-z0-9]|(line|export|extern|sys|sysnb)\s|\s*(import|want) ["`]|\s*Code generated )|#nosec"#,
        )
    });
    static MARKER: LazyLock<Regex> = LazyLock::new(|| {
        text::byte_pattern(r"(?m-u)^\s*(//|/\*)?\s*(\+[a-z][\w.-]+(:|=|\s*$)|@[A-Za-z]+\s|swagger:)")
    });
    static OUTPUT: LazyLock<Regex> =
        LazyLock::new(|| text::byte_pattern(r"(?i-u)^(//|/\*)\s*(unordered )?output:"));
    let comments = || {
        item.tokens.iter().filter(|token| matches!(token.kind, TokenKind::Prose(_))).map(|token| token.span())
    };
    let is_an_example =
        item.kind == Kind::Function && prefix_of(item.word(), &item.file.path) == Some("Example");
    if item.kind == Kind::CgoImport {
        Some("cgo")
    } else if DIRECTIVE.is_match(item.file.text(span.clone())) {
        Some("a tool")
    } else if is_an_example && comments().any(|comment| OUTPUT.is_match(item.file.text(comment))) {
        // Only the last comment of the body counts, so each of the others can change which that is.
        let body = item.tokens.iter().find(|token| token.kind == TokenKind::Leaf && token.start < token.end);
        body.is_none_or(|first| first.span().start < span.start).then_some("`go test`")
    } else if is_read_by_a_stringer(names, item)
        || comments().any(|comment| MARKER.is_match(item.file.text(comment)))
    {
        Some("a generator")
    } else {
        item.file.path.split('/').any(|folder| folder == "testdata").then_some("a test")
    }
}
