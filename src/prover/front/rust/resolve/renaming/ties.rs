//! Why a name is not free to change.

use std::collections::BTreeSet;

use bstr::ByteSlice;
use itertools::Itertools;

use super::attributes;
use super::context::{Applied, Names, Place};
use super::library::{LATER_KEYWORDS, is_an_assertion};
use crate::prover::front::rust::library::{self};
use crate::prover::front::rust::methods;
use crate::prover::model::facts::{LintLevel, RustFact};
use crate::prover::model::{Form, Kind, Origin, Span, Symbol, SymbolId, Tie, TokenKind};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{Declaration, Likelihood, Occurrence, Sort, Standing};
use crate::prover::words::{has_word, is_among, names};

fn is_in_an_assertion(name: &Place) -> bool {
    name.holders().filter_map(|bracket| bracket.callee()).any(|callee| is_an_assertion(callee.word()))
}

/// Whether the two may not have one name.
fn clash(one: &Symbol, other: &Symbol, scopes: [&Span; 2]) -> bool {
    let [first, second] = scopes;
    let are_generics = one.kind == Kind::TypeParameter && other.kind == Kind::TypeParameter;
    one.name.overlaps(&other.name)
        && !first.is_empty()
        && (first == second || (are_generics && first.start < second.end && second.start < first.end))
}

impl Names<'_, '_> {
    pub fn tie_of(&self, declaration: &Declaration) -> Option<Tie> {
        let Declaration { at, sort, kind } = declaration;
        let word = at.word();
        let is_a_type = matches!(kind, Kind::Type | Kind::Trait | Kind::Alias);
        let is_reserved = is_among(LATER_KEYWORDS, &word)
            || !word.is_ascii()
            || word.contains('$')
            || (*sort == Sort::Definition && *kind == Kind::Function && word == "main")
            || (is_a_type && (library::is_primitive(&word) || library::is_standard_crate(&word)));
        // A trait that a glob brings is out of scope once something else has its name.
        let hides_a_trait = is_a_type
            && methods::names_a_known_trait(&word)
            && at.file.imports.iter().any(|it| it.form == Form::Glob && it.source.ends_with("prelude"));
        if is_reserved || hides_a_trait {
            return Some(Tie::Protocol("Rust".to_owned()));
        }
        if *sort == Sort::Definition && *kind == Kind::Function && is_among("deserialize serialize", &word) {
            return Some(Tie::Protocol("`#[serde(with)]`".to_owned()));
        }
        let shared = || match sort {
            Sort::Local => None,
            Sort::Member => self.pasting_macro(&word),
            Sort::Definition | Sort::Alias => {
                self.pasting_macro(&word).or_else(|| self.capturing_macro(declaration))
            }
        };
        let own = || {
            let name = self.origin(declaration)?;
            let is_a_function = matches!(kind, Kind::Function | Kind::Method);
            attributes::tie_of(&name, *kind, || self.debug_tie(&name))
                .or_else(|| {
                    self.reflection().filter(|_| {
                        is_a_type || *kind == Kind::Item || (is_a_function && self.may_name_a_type(&name))
                    })
                })
                .or_else(|| {
                    let has_a_path = is_a_function || matches!(kind, Kind::Type | Kind::Trait);
                    has_a_path.then(|| self.handover_tie(declaration, is_a_function))?
                })
                .or_else(|| is_a_function.then(|| self.reader_of_caller(&name))?)
                .or_else(|| self.is_a_test(declaration).then(|| self.reader_of_the_thread())?)
                .or_else(|| match (sort, at.local) {
                    (Sort::Local, Some(id)) => self.local_tie(&name, id),
                    (Sort::Member, _) => {
                        self.inherited_tie(declaration, &name).or_else(|| self.hidden_use(declaration))
                    }
                    _ => None,
                })
        };
        own().or_else(shared).or_else(|| self.included_page(declaration))
    }

    /// A function's name is in that of its own type, and of each closure, future and item inside it.
    fn may_name_a_type(&self, function: &Place) -> bool {
        let item = &function.code.item;
        let sources =
            self.program.homes(item).into_iter().flat_map(|site| self.program.with_its_macros(item, site));
        let makes_one = |it: Place| match it.text() {
            "fn" => it.code.item != *item || it.at + 1 != function.at,
            text => is_among("async enum struct union | ||", text),
        };
        let is_a_value = |at: &Occurrence| {
            self.place(at).is_some_and(|it| {
                at.standing == Standing::Code && it.next() != "(" && !is_among("fn .", it.previous())
            })
        };
        sources.flat_map(|source| self.tokens(&source)).any(makes_one)
            || self.occurrences(function.text()).iter().any(is_a_value)
    }

    /// The type's name may be that of any type, function or closure. A failure's message may have it.
    fn reflection(&self) -> Option<Tie> {
        let is_the_standard = |at: &Occurrence| match (self.place(at), at.standing) {
            (Some(name), Standing::Code) => {
                let meant = self.program.meant_at(&name.code, name.at);
                at.is_in_a_reference
                    && meant.is_none_or(|it| it.item().is_none())
                    && matches!(name.next(), "(" | "::")
                    && !is_in_an_assertion(&name)
            }
            (_, standing) => {
                standing == Standing::Import && at.file.text_from(at.span.end).starts_with(b" as ")
            }
        };
        let found = self.program.known.reflector.get_or_init(|| {
            let all = ["type_name", "type_name_of_val"].into_iter().flat_map(|word| self.occurrences(word));
            all.into_iter().find(is_the_standard).map(|at| at.file.path.clone())
        });
        found.as_ref().map(|path| Tie::Reflected(path.to_string()))
    }

    /// A test runs in a thread of its own name.
    fn reader_of_the_thread(&self) -> Option<Tie> {
        let asks = |path: &&TreePath| {
            self.program.side.bytes(path).is_some_and(|it| says!(&it, r"(?-u)\.\s*name\(\)"))
        };
        self.program
            .files_spelling("thread::current")
            .iter()
            .find(asks)
            .map(|path| Tie::Reflected(path.to_string()))
    }

    /// A word that the outline resolves as a value may be the member to a macro.
    fn hidden_use(&self, declaration: &Declaration) -> Option<Tie> {
        let region = self.audience_of(declaration).region;
        let is_one = |at: &Occurrence| {
            let is_a_value = at.local.is_some() || at.uses().any(|(used, _)| used.path.len() == 1);
            is_a_value
                && !at.is_member
                && region.contains(&at.file.path)
                && self.place(at).is_some_and(|name| name.is_among_tokens())
                && self.may_mean_member(at, declaration) != Likelihood::Never
        };
        let at = self.occurrences(&declaration.at.word()).into_iter().find(is_one)?;
        Some(Tie::Captured(format!("the macro at {}:{}", at.file.path, at.file.line_of(at.span.start))))
    }

    fn local_tie(&self, name: &Place, id: SymbolId) -> Option<Tie> {
        let (item, word) = (&name.code.item, name.text());
        let (file, symbol) = (&item.file, &item.file.symbols[id]);
        let is_a_rival = |(other_id, other): (SymbolId, &Symbol)| {
            other_id != id
                && matches!(other.origin, Origin::Local(_))
                && clash(symbol, other, [&file.scopes[symbol.scope], &file.scopes[other.scope]])
        };
        if file.symbols.entries().any(is_a_rival) {
            return Some(Tie::Captured("a namesake in its scope".to_owned()));
        }
        // Only variables and labels are hygienic.
        let is_hygienic = matches!(symbol.kind, Kind::Variable | Kind::Parameter | Kind::Label);
        let bare = word.trim_start_matches('\'');
        let may_be_it = |it: &Place| match it.kind() {
            _ if !has_word(it.text().as_bytes(), bare) => false,
            _ if !is_hygienic && it.is_in_a_macro_definition() => true,
            TokenKind::Member => {
                !is_hygienic && matches!(it.previous(), ":" | "::") && symbol.kind != Kind::TypeParameter
            }
            TokenKind::Leaf if !is_hygienic => it.text() == word,
            TokenKind::Leaf | TokenKind::Text => it.is_among_tokens() && self.may_be_remade(it, word),
            _ => false,
        };
        if name.code.places().any(|at| may_be_it(&name.to(at))) {
            return Some(Tie::Captured("a macro or a path in its item".to_owned()));
        }
        let sites = self.program.homes(item).into_iter().filter(|_| !is_hygienic);
        let mut macros = sites.flat_map(|site| self.program.with_its_macros(item, site).into_iter().skip(1));
        let found = macros.find(|rules| rules.mentions(word) || rules.has_token(word))?;
        Some(Tie::Captured(format!("`{}!`", found.word())))
    }

    /// A page that `include_str!` reads is part of the program, or has its tests.
    fn included_page(&self, declaration: &Declaration) -> Option<Tie> {
        let (program, word) = (self.program, declaration.at.word());
        let is_nameable = declaration.sort != Sort::Local && self.is_for_other_crates(declaration);
        let has_it = |path: &str| {
            let bytes = program.side.bytes(path).unwrap_or_default();
            let is_an_example = |code: &[u8]| is_nameable && has_word(code, &word);
            Medium::of(path, &bytes) == Medium::Prose
                && ((program.changed.contains(path) && has_word(&bytes, &word))
                    || bytes.split_str("```").skip(1).step_by(2).any(is_an_example))
        };
        let page = program.files_read_as_text().keys().filter(|path| has_it(path)).min()?;
        Some(Tie::Shown(format!("`include_str!`, in {page}")))
    }

    /// What has the text of a file, comments and all.
    pub fn quoter_of(&self, path: &str) -> Option<String> {
        let expected = paths::join(paths::folder(path), &format!("{}.stderr", paths::stem(path)));
        let reader = self.program.files_read_as_text().get(path).map(ToString::to_string);
        reader.or(self.program.side.has_file(&expected).then_some(expected))
    }

    pub fn tie_of_use(&self, at: &Occurrence) -> Option<Tie> {
        if let Some(reader) = self.quoter_of(&at.file.path) {
            return Some(Tie::Stringified(reader));
        }
        let (name, word) = (self.place(at)?, at.word());
        let is_in_an_attribute = name.holders().any(|bracket| bracket.opens_an_attribute());
        let is_in_a_phantom = || {
            let mut earlier = name.code.backwards(name.at).map(|at| name.to(at));
            name.code.item.kind == Kind::Type
                && at.local.is_none()
                && name.code.item.mentions("Debug")
                && earlier.any(|it| it.word() == "PhantomData" && it.code.after_generics(it.at + 1) > name.at)
        };
        if at.standing == Standing::String && !is_in_an_attribute && !self.is_a_format(&name) {
            Some(Tie::Stringified("a string that may be no format".to_owned()))
        } else if name.may_be_a_short_field() {
            Some(Tie::Captured("a macro, as a field".to_owned()))
        } else if is_in_a_phantom() {
            Some(Tie::Shown("`PhantomData`".to_owned()))
        } else {
            self.macro_tie(&name, &word)
                .or_else(|| is_in_an_assertion(&name).then(|| self.expected_failure(&word))?)
        }
    }

    /// A test may expect the text of an assertion.
    fn expected_failure(&self, word: &str) -> Option<Tie> {
        let quotes_it = |line: &[u8]| {
            line.split_once_str("assertion failed").is_some_and(|(_, text)| has_word(text, word))
        };
        if self.program.known.assertions.expect(self.program.side, word) {
            return Some(Tie::Stringified("an assertion that a `should_panic` test may expect".to_owned()));
        }
        let paths = self.program.files_spelling("assertion failed");
        let path = paths
            .iter()
            .find(|path| self.program.side.bytes(path).is_some_and(|it| it.lines().any(quotes_it)))?;
        Some(Tie::Stringified(format!("an assertion that {path} may expect")))
    }

    pub fn is_a_test(&self, declaration: &Declaration) -> bool {
        let is_one =
            |applied: &Applied| applied.name.contains("test") || is_among("bench quickcheck", &applied.name);
        declaration.kind == Kind::Function
            && self.origin(declaration).is_some_and(|name| name.attributes(false).iter().any(is_one))
    }

    /// The words that pick a test of this name on the lines that run tests.
    pub fn filters_of(&self, word: &str) -> Option<Tie> {
        let survey = self.spellers.survey(["cargo", "nextest", "test"].map(str::to_owned).into());
        let mut filters = BTreeSet::new();
        for hits in
            survey.files.iter().filter(|hits| hits.profile.is_none() && hits.words.contains_key("test"))
        {
            let bytes = self.program.side.bytes(&hits.path).unwrap_or_default().replace("\\\n", " ");
            let is_run = Medium::of(&hits.path, &bytes) != Medium::Prose
                && (hits.words.len() > 1 || hits.path.contains("nextest") || hits.path.contains(".cargo/"));
            let commands = bytes.lines().filter(|_| is_run).filter_map(|line| {
                [" test ", "nextest ", " bench ", "test(", "--skip", "\"test "]
                    .iter()
                    .find_map(|start| Some(line.split_once_str(start)?.1))
            });
            for command in commands {
                let plain =
                    names(command).filter(|span| command.get(span.start.wrapping_sub(1)) != Some(&b'-'));
                let parts = plain.filter_map(|span| command.get(span)?.to_str().ok());
                filters.extend(
                    parts
                        .filter(|part| *part != "run" && word.contains(part))
                        .map(|part| format!("`{part}` in {}", hits.path)),
                );
            }
        }
        (!filters.is_empty()).then(|| Tie::Discovered(format!("the filter {}", filters.iter().join(" and "))))
    }

    /// A denied lint goes by a leading `_` and by the case.
    pub fn lint_role(&self, declaration: &Declaration) -> Option<Tie> {
        let (word, item) = (declaration.at.word(), declaration.at.item()?);
        let is_unconventional = match declaration.kind {
            Kind::Constant => word.contains(char::is_lowercase),
            Kind::Type | Kind::Trait | Kind::TypeAlias | Kind::EnumConstant => {
                word.contains('_') || word.starts_with(char::is_lowercase)
            }
            Kind::TypeParameter | Kind::Macro => false,
            _ => word.contains(char::is_uppercase),
        };
        let lints = match (word.starts_with('_'), is_unconventional) {
            (_, true) => {
                "bad_style non_camel_case_types non_snake_case non_upper_case_globals nonstandard_style warnings"
            }
            (true, _) => "dead_code unused unused_variables warnings",
            _ => return None,
        };
        let mut levels =
            self.program.homes(item).into_iter().flat_map(|site| self.program.lints_of(item, site));
        levels.find_map(|(fact, _)| match &fact {
            RustFact::Lint { level: LintLevel::Denied | LintLevel::Forbidden, name }
                if is_among(lints, name) =>
            {
                Some(Tie::Protocol(format!("`{fact}`")))
            }
            _ => None,
        })
    }
}
