//! Writes the names in Rust code: as locals, references or members.

use std::sync::LazyLock;

use itertools::Itertools;
use ra_ap_parser::{SyntaxKind as K, T};
use regex::Regex;

use super::outliner::Outliner;
use crate::prover::front::rust::lexer::Token;
use crate::prover::front::rust::syntax::Node;
use crate::prover::front::rust::use_trees::{GLOBAL, MACRO_CRATE};
use crate::prover::model::{Mention, Namespace, Reference, Span, SymbolId, TokenKind};
use crate::prover::words::qualified_words;
use crate::text;

/// What a path leads to, as far as its item can tell.
pub enum Head {
    Local(SymbolId),
    /// `self`, or something in a module inside the item.
    Inner,
    Outer(Reference),
}

/// The names in `a::b`, `::a` or `$crate::a`.
pub fn names<'t>(tokens: &[Token<'t>]) -> Vec<&'t str> {
    let written = tokens.iter().filter(|token| token.is_segment()).map(|token| token.word());
    match tokens.first().map(|first| first.kind) {
        Some(T![$]) => [MACRO_CRATE].into_iter().chain(written.skip(1)).collect(),
        Some(T![:] | T![::]) => [GLOBAL].into_iter().chain(written).collect(),
        _ => written.collect(),
    }
}

pub fn span_of(tokens: &[Token]) -> Span {
    tokens.first().map_or(0, |first| first.start)..tokens.last().map_or(0, |last| last.end())
}

fn namespace_of(path: Node) -> Namespace {
    match path.parent() {
        // An argument that is one name may be a constant.
        Some(outer) if outer.is(K::PATH_TYPE) && outer.is_in(K::TYPE_ARG) && path.tokens().len() == 1 => {
            Namespace::Any
        }
        Some(outer) if matches!(outer.kind(), K::PATH_EXPR | K::PATH_PAT | K::TUPLE_STRUCT_PAT) => {
            Namespace::Value
        }
        Some(outer) if outer.is(K::MACRO_CALL) => Namespace::Macro,
        _ => Namespace::Type,
    }
}

impl Outliner<'_> {
    /// In a module inside the item, as many `super` as there are such modules lead to the item's own.
    pub fn leave_inner_modules(&self, path: &mut Vec<&str>) {
        if self.inner_modules > 0
            && path.iter().take_while(|name| **name == "super").count() >= self.inner_modules
        {
            path.splice(..self.inner_modules, ["self"]);
        }
    }

    fn import_statements(&self, word: &str, offset: usize, after: usize) -> Vec<usize> {
        let candidates = [word, ""].into_iter().filter_map(|name| self.local_imports.get(name)).flatten();
        let in_scope =
            candidates.filter(|import| import.scope.contains(&offset) && import.scope.start >= after);
        in_scope.map(|import| import.start).collect()
    }

    fn outer(&self, path: &[&str], namespace: Namespace, offset: usize) -> Reference {
        let import_statements =
            path.first().map(|first| self.import_statements(first, offset, 0)).unwrap_or_default();
        let path = path.iter().map(|name| (*name).to_owned()).collect();
        Reference {
            path,
            namespace,
            offset,
            import_statements: import_statements.into(),
            ..Reference::default()
        }
    }

    pub fn head(&mut self, mut path: Vec<&str>, namespace: Namespace, offset: usize) -> Head {
        let Some((&first, rest)) = path.split_first() else { return Head::Inner };
        let own = if rest.is_empty() { namespace } else { Namespace::Type };
        if let Some(id) = self.writer.local(first, own, offset) {
            // An import in a block further in hides the local, and some builds may lack it.
            let start = self.writer.scopes[self.writer.symbols[id].scope].start;
            if self.conditional_locals.contains(&id)
                || !self.import_statements(first, offset, start + 1).is_empty()
            {
                self.writer.mention(Reference { may_be_local: true, ..self.outer(&path, namespace, offset) });
            }
            return Head::Local(id);
        }
        let levels = path.iter().take_while(|name| **name == "super").count();
        if path == ["self"] || (matches!(first, "self" | "super") && levels < self.inner_modules) {
            return Head::Inner;
        }
        self.leave_inner_modules(&mut path);
        Head::Outer(self.outer(&path, namespace, offset))
    }

    /// Writes names that `::` joins.
    pub fn plain_path(&mut self, tokens: &[Token], namespace: Namespace, may_be_local: bool) {
        let span = span_of(tokens);
        let mut kind = match self.head(names(tokens), namespace, span.start) {
            Head::Outer(reference) => return self.reference(Reference { may_be_local, ..reference }, span),
            Head::Local(id) => TokenKind::Local(id),
            Head::Inner => TokenKind::Leaf,
        };
        for token in tokens {
            let own = if token.is_segment() {
                std::mem::replace(&mut kind, TokenKind::Member)
            } else {
                TokenKind::Leaf
            };
            self.token(own, token.span());
        }
    }

    /// Writes a name whose text is in another token, such as a string or the short form of a field.
    pub fn implied(&mut self, path: Vec<&str>, namespace: Namespace, span: Span, may_be_local: bool) {
        match self.head(path, namespace, span.start) {
            Head::Outer(reference) => self.writer.mention(Reference { may_be_local, ..reference }),
            Head::Local(id) => self.token(TokenKind::Local(id), span),
            Head::Inner => {}
        }
    }

    /// Its first names are one reference. From a generic argument or `Self` on, only types say what they mean.
    pub fn path(&mut self, path: Node) {
        let mut levels: Vec<Node> = std::iter::successors(Some(path), |outer| outer.child(K::PATH)).collect();
        levels.reverse();
        let mut end = path.start();
        for segment in levels.iter().filter_map(|level| level.child(K::PATH_SEGMENT)) {
            let is_a_name = |name: &Node| name.tokens().iter().all(|token| token.is_segment());
            let Some(name) = segment.child(K::NAME_REF).filter(is_a_name) else { break };
            end = name.end();
            if end < segment.end() {
                break;
            }
        }
        let is_whole = path.child(K::PATH_SEGMENT).is_some_and(|last| last.start() < end);
        let plain =
            path.tokens().get(..path.tokens().partition_point(|token| token.start < end)).unwrap_or_default();
        self.plain_path(plain, if is_whole { namespace_of(path) } else { Namespace::Type }, false);
        for level in levels.into_iter().filter(|level| level.end() > end) {
            let joints = level.children().filter(|part| part.is_token());
            let parts = joints.chain(level.child(K::PATH_SEGMENT).into_iter().flat_map(Node::children));
            parts.filter(|part| part.start() >= end).for_each(|part| self.node(part));
        }
    }

    /// Whether it binds or matches a constant shows only once it is resolved, so it is a reference in any case.
    /// One that looks like a constant is only that, so that a move may qualify it.
    pub fn identifier_pattern(&mut self, pattern: Node, name: Node) {
        let word = name.word();
        let reference =
            Reference { mention: Mention::Pattern, ..self.outer(&[word], Namespace::Value, name.start()) };
        let is_short_field = pattern
            .parent()
            .is_some_and(|field| field.is(K::RECORD_PAT_FIELD) && field.child(T![:]).is_none());
        if is_short_field {
            self.writer.shorthands.extend((pattern.tokens().len() == 1).then_some(name.start()));
            self.token(TokenKind::Member, name.span());
        } else if word.starts_with(char::is_uppercase)
            && pattern.tokens().len() == 1
            && self.writer.local(word, Namespace::Value, name.start()).is_none()
        {
            return self.reference(reference, name.span());
        }
        let id = self.declare_binding(pattern, name);
        self.token(id.map_or(TokenKind::Leaf, TokenKind::Local), name.span());
        // As a whole arm before the last, a variable would leave nothing for the others.
        let arm =
            pattern.ancestors().find(|outer| !outer.is(K::OR_PAT)).filter(|outer| outer.is(K::MATCH_ARM));
        let hides_arms = arm.is_some_and(|arm| {
            arm.child(K::MATCH_GUARD).is_none()
                && arm.parent().is_some_and(|list| {
                    list.tokens().iter().nth_back(1).is_some_and(|last| last.end() > arm.end())
                })
        });
        let can_fail = pattern.ancestors().take_while(|outer| !outer.is(K::STMT_LIST)).any(|outer| {
            matches!(outer.kind(), K::MATCH_ARM | K::LET_EXPR)
                || (outer.is(K::LET_STMT) && outer.child(K::LET_ELSE).is_some())
        });
        if let Some((id, item)) = id.filter(|_| can_fail && !word.starts_with('_')).zip(self.writer.current())
        {
            self.refutable.push((item.references.len(), id));
        }
        self.writer.mention(Reference { may_be_local: !hides_arms, ..reference });
    }

    /// A name in a pattern that can fail is as likely a constant as a variable, if nothing uses it.
    pub fn doubt_unused_bindings(&mut self) {
        let (refutable, Some(item)) = (std::mem::take(&mut self.refutable), self.writer.current()) else {
            return;
        };
        let locals = item.tokens.iter().filter(|_| !refutable.is_empty()).map(|token| token.kind);
        let counts = locals.filter(|kind| matches!(kind, TokenKind::Local(_))).counts();
        for (index, _) in refutable.iter().filter(|(_, id)| counts.get(&TokenKind::Local(*id)) == Some(&1)) {
            item.references.get_mut(*index).into_iter().for_each(|pattern| pattern.may_be_local = false);
        }
    }

    pub fn lifetime(&mut self, token: Token) {
        let id = self.writer.local(token.text, Namespace::Label, token.start);
        self.token(id.map_or(TokenKind::Leaf, TokenKind::Local), token.span());
    }

    /// Each path that a string spells, with the text before and after it.
    fn paths_in<'t>(string: Token<'t>) -> impl Iterator<Item = (&'t str, Span, Vec<String>, &'t str)> {
        qualified_words(string.text.as_bytes(), 0..string.text.len(), "::").into_iter().filter_map(
            move |(span, path)| {
                let place = string.start + span.start..string.start + span.end;
                Some((string.text.get(..span.start)?, place, path, string.text.get(span.end..)?))
            },
        )
    }

    /// `format!("{LIMIT:WIDTH$}")` uses names from inside a string, unless they are those of its arguments.
    pub fn captures(&mut self, string: Token, is_an_argument: impl Fn(&str) -> bool) {
        if !string.text.contains('{') {
            return;
        }
        for (before, span, path, after) in Self::paths_in(string) {
            let is_opened = before.bytes().rev().take_while(|byte| *byte == b'{').count() % 2 == 1
                && !before.ends_with("\\u{");
            let is_captured =
                (is_opened && after.trim_start().starts_with(['}', ':'])) || after.starts_with('$');
            if let [word] = path.as_slice()
                && is_captured
                && !is_an_argument(word)
            {
                self.implied(vec![word], Namespace::Value, span, true);
            }
        }
        // A flag may stand right before the name of a width.
        static PADDED: LazyLock<Regex> = LazyLock::new(|| text::pattern(r"(?-u)\b0([A-Za-z_]\w*)\$"));
        for word in PADDED
            .captures_iter(string.text)
            .filter_map(|found| found.get(1))
            .filter(|it| !is_an_argument(it.as_str()))
        {
            self.implied(
                vec![word.as_str()],
                Namespace::Value,
                string.start + word.start()..string.start + word.end(),
                true,
            );
        }
    }

    /// `#[serde(with = "a::b")]` has code in a string.
    pub fn code_in_string(&mut self, string: Token) {
        for (_, span, path, _) in Self::paths_in(string).filter(|(before, ..)| !before.is_empty()) {
            self.implied(path.iter().map(String::as_str).collect(), Namespace::Any, span, true);
        }
    }
}
