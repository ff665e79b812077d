//! Writes an item's tokens, and mentions each name in them once.
//!
//! Any word can be a macro, so a keyword, a local or a member is mentioned in the namespace of macros.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::context::Context;
use super::effects;
use super::lexer::{self, Lexeme, Sort, code_of, span_of};
use super::library::is_a_standard_type;
use super::locals::Locals;
use super::scopes::{self, Home, Scopes};
use crate::prover::model::{Handling, Kind, Mention, Name, Namespace, Reference, SymbolId, TokenKind};

/// Offsets at which lexemes start.
pub type Offsets = FxHashSet<usize>;
/// The kind of each parameter, by offset.
pub type Parameters = FxHashMap<usize, Kind>;
/// The local that the word at each offset means.
pub type Symbols = FxHashMap<usize, SymbolId>;

/// Each `std ::` before a common type that the code never names without it. A `using` may stand in for those.
pub fn optional_qualifiers(code: &[Lexeme]) -> Offsets {
    let text = |index: usize| code.get(index).map_or("", |lexeme| lexeme.text);
    let is_qualified = |index: usize| {
        index > 1
            && (text(index - 2), text(index - 1)) == ("std", "::")
            && text(index.wrapping_sub(3)) != "::"
    };
    let qualified = (0..code.len()).filter(|index| is_qualified(*index) && is_a_standard_type(text(*index)));
    let mut places = qualified.into_group_map_by(|index| text(*index));
    for index in (0..code.len()).filter(|index| !is_qualified(*index)) {
        places.remove(text(index));
    }
    let parts = places.into_values().flatten().flat_map(|index| lexer::part(code, index - 2..index));
    parts.map(|part| part.start).collect()
}

impl<'a> Context<'a> {
    /// Writes and mentions `lexemes`, apart from those that are `omitted`.
    pub fn write(&mut self, lexemes: &[Lexeme<'a>], omitted: &Offsets, parameters: &Parameters) {
        let kept: Vec<Lexeme> =
            lexemes.iter().copied().filter(|part| !omitted.contains(&part.start)).collect();
        let optional = optional_qualifiers(&kept);
        self.mentions_without(&kept, parameters, &optional);
        let home = if self.class.is_some() { Home::Class(None) } else { Home::File };
        let symbols = self.declare(&kept, &scopes::read(&kept, home));
        self.tokens(lexemes, &(omitted | &optional), &symbols);
    }

    pub fn tokens(&mut self, lexemes: &[Lexeme<'a>], omitted: &Offsets, symbols: &Symbols) {
        let mut previous: Option<&Lexeme> = None;
        for lexeme in lexemes {
            // `L"wide"` is one token to the compiler.
            let touched =
                previous.filter(|previous| previous.end == lexeme.start).map(|previous| previous.sort);
            if matches!(
                (touched, lexeme.sort),
                (Some(Sort::Word), Sort::Text) | (Some(Sort::Text), Sort::Word)
            ) {
                self.writer.mark("no space");
            }
            let follows_a_dot =
                previous.replace(lexeme).is_some_and(|previous| matches!(previous.text, "." | "->"));
            match (lexeme.sort, symbols.get(&lexeme.start)) {
                _ if omitted.contains(&lexeme.start) => self.writer.skip(lexeme.span()),
                (Sort::Comment, _) => self.writer.comment(lexeme.span()),
                (Sort::Directive, _)
                    if matches!(lexeme.text, "#define" | "#endif")
                        || lexeme.opens_a_conditional()
                        || lexeme.continues_a_conditional() =>
                {
                    self.directive_parts(lexeme)
                }
                (Sort::Text, _) => self.writer.token(TokenKind::Text, lexeme.span()),
                (Sort::Word, _) if follows_a_dot => self.writer.token(TokenKind::Member, lexeme.span()),
                (_, Some(id)) => self.writer.token(TokenKind::Local(*id), lexeme.span()),
                _ => self.writer.leaf(lexeme.span()),
            }
        }
    }

    /// Two definitions of a macro are the same if they have white space, however much, in the same places.
    fn directive_parts(&mut self, directive: &Lexeme) {
        let parts = lexer::arguments(self.source, directive);
        let joined: Vec<Lexeme> = parts.iter().copied().filter(|part| !lexer::is_a_splice(part)).collect();
        let symbols = self.declare(&joined, &scopes::read_macro(&joined, directive.text == "#define"));
        let (mut end, mut is_spaced) = (directive.start, false);
        self.writer.leaf(directive.start..directive.start + 1);
        self.writer.mark(directive.text);
        let mut ends_a_token = false;
        for part in parts {
            self.writer.skip(end..part.start);
            is_spaced |= end < part.start;
            end = part.end;
            // Between two touching parts, a joined line may be inside a token.
            let is_apart = is_spaced || ends_a_token || matches!(self.source.get(end), Some(b' ' | b'\t'));
            if is_apart && lexer::is_a_splice(&part) {
                self.writer.skip(part.span());
                continue;
            }
            // To blank a comment of several lines would end the directive.
            if part.sort == Sort::Comment && !self.text(&part).contains(&b'\n') {
                self.writer.comment(part.span());
                is_spaced = true;
                continue;
            }
            ends_a_token = matches!(part.text, "(" | ")" | "{" | "}" | "," | ";");
            if std::mem::take(&mut is_spaced) {
                self.writer.mark("space");
            }
            self.writer.token(
                symbols.get(&part.start).map_or(TokenKind::Leaf, |id| TokenKind::Local(*id)),
                part.span(),
            );
        }
        self.writer.skip(end..directive.end);
        self.writer.mark("line end");
    }

    /// The lexemes without comments, and with the parts of each directive, which a `#` then closes.
    /// Records the macros that those define and the files that they ask for.
    fn with_directives_opened(&mut self, lexemes: &[Lexeme<'a>]) -> Vec<Lexeme<'a>> {
        let mut code = Vec::with_capacity(lexemes.len());
        for lexeme in lexemes.iter().filter(|lexeme| lexeme.sort != Sort::Comment) {
            code.push(*lexeme);
            if lexeme.sort != Sort::Directive {
                continue;
            }
            let mut parts = lexer::arguments(self.source, lexeme).into_iter().filter(Lexeme::is_code);
            if matches!(lexeme.text, "#define" | "#undef")
                && let Some((name, item)) = parts.next().zip(self.writer.current())
            {
                item.binds.push(Name::new(name.text, Namespace::Macro));
            }
            code.extend(parts.chain([Lexeme { text: "#", ..*lexeme }]));
            for request in lexer::requests(self.source, lexeme) {
                let mention = if request.is_pasted { Mention::Required } else { Mention::Embedded };
                let path = vec![request.spelling];
                self.writer.mention(Reference {
                    mention,
                    path,
                    offset: lexeme.start,
                    ..Reference::default()
                });
            }
        }
        code
    }

    pub fn mentions(&mut self, lexemes: &[Lexeme<'a>], parameters: &Parameters) {
        self.mentions_without(lexemes, parameters, &Offsets::default());
    }

    /// The `qualifiers` count only as a part of the names that follow them.
    fn mentions_without(&mut self, lexemes: &[Lexeme<'a>], parameters: &Parameters, qualifiers: &Offsets) {
        let code = self.with_directives_opened(lexemes);
        let locals = Locals::of(&code, parameters);
        let is_class_head = self.writer.current().is_some_and(|item| item.kind == Kind::Type);
        let (mut places, mut references) = (FxHashMap::default(), Vec::<Reference>::new());
        let (mut depth, mut brackets, mut in_bases, mut in_a_test) = (0_usize, 0_usize, false, false);
        // How many brackets are around the attribute that is open.
        let mut attribute = None;
        let text = |index: usize| code.get(index).map_or("", |lexeme: &Lexeme| lexeme.text);
        for (index, word) in code.iter().enumerate() {
            match word.text {
                "{" => (depth, in_bases) = (depth + 1, false),
                "}" => depth = depth.saturating_sub(1),
                "(" => brackets += 1,
                ")" => {
                    brackets = brackets.saturating_sub(1);
                    attribute = attribute.filter(|outside| brackets > *outside);
                }
                "__attribute__" => attribute = Some(brackets),
                ":" => in_bases = is_class_head && depth == 0,
                _ if word.sort == Sort::Directive => {
                    in_a_test = word.opens_a_conditional() || word.continues_a_conditional()
                }
                _ => {}
            }
            if word.sort != Sort::Word || qualifiers.contains(&word.start) {
                continue;
            }
            let previous = text(index.wrapping_sub(1));
            let qualifier = (previous == "::").then(|| {
                code.get(index.wrapping_sub(2)).filter(|outer| outer.is_name()).map_or("", |outer| outer.text)
            });
            let is_an_attribute = attribute
                .is_some_and(|outside| brackets == outside + 2 || text(index.wrapping_sub(2)) == "format");
            let is_macro_only = !word.is_name()
                || is_an_attribute
                || matches!(previous, "." | "->")
                || locals.at.contains_key(&word.start);
            let handling = match in_bases {
                _ if is_macro_only => Handling::Inspected,
                true => Handling::Extended,
                false => effects::handling(&code, index, brackets > 0),
            };
            let key = (qualifier, word.text, is_macro_only, handling == Handling::Called, in_a_test);
            let place = *places.entry(key).or_insert(references.len());
            match references.get_mut(place) {
                Some(earlier) => {
                    earlier.handling = effects::stronger(handling, earlier.handling);
                    earlier.repeats.push(word.start as u32);
                }
                None => references.push(Reference {
                    mention: if in_a_test { Mention::Tested } else { Mention::Name },
                    path: qualifier.into_iter().chain([word.text]).map(str::to_owned).collect(),
                    namespace: if is_macro_only { Namespace::Macro } else { Namespace::Any },
                    offset: word.start,
                    handling,
                    depth: u8::from(handling != Handling::Extended),
                    may_be_local: locals.doubtful.contains(&word.start),
                    ..Reference::default()
                }),
            }
        }
        if let Some(item) = self.writer.current() {
            item.references.extend(references);
            let calls = effects::blind_calls(&code, |word| locals.at.contains_key(&word.start), item);
            item.blind_calls.extend(calls);
            // Any local may be a reference to something else.
            item.assigns_through_locals |= code.iter().any(|part| effects::assigns(part.text));
        }
    }

    /// Declares the locals of a declaration or a macro.
    fn declare(&mut self, lexemes: &[Lexeme], scopes: &Scopes) -> Symbols {
        let code = code_of(lexemes);
        let offset = |at: usize| code.get(at).map_or(span_of(&code).end, |lexeme| lexeme.start);
        let (mut ids, mut symbols) = (FxHashMap::default(), Symbols::default());
        for (at, index) in scopes.meanings.iter().sorted() {
            let Some(own) = scopes.declared.get(*index).filter(|own| own.home == Home::Local) else {
                continue;
            };
            let id = ids.entry(index).or_insert_with(|| {
                let namespace = match own.kind {
                    Kind::Label => Namespace::Label,
                    Kind::Type | Kind::TypeAlias | Kind::TypeParameter => Namespace::Type,
                    _ => Namespace::Value,
                };
                let name = Name::new(code.get(own.name).map_or("", |name| name.text), namespace);
                self.writer.declare(
                    name,
                    own.kind,
                    offset(own.name),
                    offset(own.scope.start)..offset(own.scope.end),
                )
            });
            symbols.insert(offset(*at), *id);
        }
        symbols
    }
}
