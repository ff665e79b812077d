//! Divides a C or C++ file into items and includes.
//!
//! Namespaces and conditionals are only conditions of the items in them, so they can be re-opened.

use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::declaration::{Declaration, Function};
use super::lexer::{self, Kind, Lexeme};
use super::{directives, extent};
use crate::prover::front::syntax::check_line_structure;
use crate::prover::front::writer::Writer;
use crate::prover::limits;
use crate::prover::model::{Fact, Form, Import, Item, Kind as ItemKind, Outline, Role};

const ACCESS: [&str; 6] = ["public", "protected", "private", "signals", "Q_SIGNALS", "slots"];

pub struct Outliner<'a> {
    pub source: &'a [u8],
    pub writer: Writer,
    /// The branches that are open, each as the directives that lead to it.
    pub conditionals: Vec<String>,
    /// The heads of the open namespaces and `extern "C"` blocks, with the conditionals around each.
    pub blocks: Vec<(String, String)>,
    /// Pragmas and macros that may change how what follows is read.
    pub modes: Vec<String>,
    pub class: Option<Class<'a>>,
}

pub struct Class<'a> {
    pub name: &'a str,
    pub access: String,
    pub is_template: bool,
    /// The methods with bodies, and their conditions.
    pub definitions: Vec<(Vec<Lexeme<'a>>, Vec<Fact>)>,
}

pub fn outline(source: &Arc<[u8]>) -> Result<Outline, String> {
    check_line_structure(source)?;
    if lexer::has_hidden_splice(source) {
        return Err("it has a trigraph, or a comment marker split by a backslash".to_owned());
    }
    let lexemes = lexer::lex(source);
    let depths = lexemes.iter().scan(0_usize, |depth, lexeme| {
        *depth += usize::from(matches!(lexeme.text, "(" | "{" | "[") || lexeme.opens_a_conditional());
        *depth = depth.saturating_sub(usize::from(matches!(lexeme.text, ")" | "}" | "]" | "#endif")));
        Some(*depth)
    });
    if depths.max() > Some(limits::NESTING) {
        return Err(format!("it nests more than {} deep", limits::NESTING));
    }
    let (conditionals, blocks, modes, class) = Default::default();
    let mut outliner =
        Outliner { source, writer: Writer::new(Arc::clone(source)), conditionals, blocks, modes, class };
    outliner.writer.skip(0..if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
    match directives::guard(source, &lexemes) {
        None => outliner.sequence(&lexemes),
        Some((name, places)) => {
            for (start, line) in [0, places[0] + 1, places[1] + 1].into_iter().zip(places) {
                outliner.sequence(&lexemes[start..line]);
                outliner.pass_over(&lexemes[line], name);
            }
            outliner.sequence(&lexemes[places[2] + 1..]);
            let (name, source, span) =
                (name.to_owned(), format!("#ifndef {name}"), lexemes[places[0]].span());
            outliner.writer.imports.push(Import {
                form: Form::Identity,
                name,
                source,
                span,
                ..Import::default()
            });
        }
    }
    if !outliner.conditionals.is_empty() || !outliner.blocks.is_empty() {
        outliner
            .writer
            .items
            .iter_mut()
            .for_each(|item| item.conditions.push("a block that is never closed".into()));
    }
    outliner.writer.finish()
}

pub fn code_of<'a>(lexemes: &[Lexeme<'a>]) -> Vec<Lexeme<'a>> {
    lexemes.iter().copied().filter(Lexeme::is_code).collect()
}

impl<'a> Outliner<'a> {
    pub fn namespace(&self) -> String {
        let names = self.blocks.iter().filter_map(|(head, _)| head.strip_prefix("namespace "));
        names.collect::<Vec<_>>().join("::").replace(' ', "")
    }

    pub fn conditions(&self) -> Vec<Fact> {
        let blocks: Vec<String> = (self.blocks.iter().filter(|(head, _)| head != "namespace"))
            .map(|(head, around)| format!("{head} {around}").trim_end().replace(" :: ", " namespace "))
            .collect();
        let others = [blocks.join(" "), self.modes.join(" ")].into_iter().filter(|text| !text.is_empty());
        self.conditionals
            .iter()
            .cloned()
            .chain(others)
            .map(|text| {
                if text.starts_with("extern \"C\" #if") {
                    Fact::OptionalLinkage(text)
                } else {
                    format!("`{text}`").into()
                }
            })
            .collect()
    }

    pub fn spell(&self, code: impl IntoIterator<Item = Lexeme<'a>>) -> String {
        let texts = code.into_iter().map(|lexeme| self.source[lexeme.span()].escape_ascii().to_string());
        texts.collect::<Vec<_>>().join(" ").replace("\\\"", "\"")
    }

    fn is_at_the_top(&self) -> bool {
        self.writer.imports.iter().all(|import| import.form == Form::Identity)
            && self.writer.items.iter().all(|item| item.role == Role::Header)
    }

    pub fn comments(&mut self, comments: &[Lexeme], is_header: bool) {
        let Some((first, last)) = comments.first().zip(comments.last()) else { return };
        let role = if is_header { Role::Header } else { Role::Comment };
        self.writer.begin(Item {
            role,
            kind: ItemKind::Comment,
            span: first.start..last.end,
            ..Item::default()
        });
        comments.iter().for_each(|comment| self.writer.comment(comment.span()));
        self.writer.end();
    }

    /// Writes the contents of a file or a class.
    pub fn sequence(&mut self, mut rest: &[Lexeme<'a>]) {
        while !rest.is_empty() {
            let is_attached =
                |index: usize| rest.get(index).is_some_and(|next| index == 0 || next.breaks <= 1);
            let run =
                (0..).take_while(|index| is_attached(*index) && rest[*index].kind == Kind::Comment).count();
            let (comments, code) = rest.split_at(run);
            let is_licence =
                |comment: &Lexeme| self.source[comment.span()].to_ascii_lowercase().contains_str("copyright");
            let is_header = self.is_at_the_top();
            let may_not_lead = |next: &Lexeme| {
                !matches!(next.kind, Kind::Word | Kind::Punctuation) && next.text != "#define"
                    || matches!(next.text, "}" | "namespace" | "using")
                    || ACCESS.contains(&next.text)
                    || self.block_head(code).is_some()
            };
            let taken = if run > 0
                && (!is_attached(run)
                    || may_not_lead(&code[0])
                    || (is_header && comments.iter().any(is_licence)))
            {
                self.comments(comments, is_header);
                run
            } else {
                self.structure(code).unwrap_or_else(|| self.item(rest, run))
            };
            rest = &rest[taken..];
        }
    }

    /// The length of `namespace name {` or `extern "C" {`.
    fn block_head(&self, rest: &[Lexeme]) -> Option<usize> {
        let is_named = |part: &Lexeme| part.kind == Kind::Word || part.text == "::";
        let length = match rest {
            [first, second, ..] if first.text == "extern" && second.kind == Kind::Text => 2,
            [first, second, ..]
                if first.text == "namespace" || (first.text, second.text) == ("inline", "namespace") =>
            {
                rest.iter().take_while(|part| is_named(part)).count()
            }
            _ => return None,
        };
        (rest.get(length)?.text == "{" && self.class.is_none()).then_some(length + 1)
    }

    /// Handles what is no item, and returns its length.
    fn structure(&mut self, rest: &[Lexeme<'a>]) -> Option<usize> {
        let first = rest.first()?;
        let span = |length: usize| first.start..rest[length - 1].end;
        let line = |end: &str| {
            Some(
                1 + rest
                    .iter()
                    .take_while(|part| part.is_code())
                    .take(16)
                    .position(|part| part.text == end)?,
            )
        };
        if first.kind == Kind::Directive {
            match self.linkage(first) {
                Some(import) => self.import(import, &rest[..1], &lexer::arguments(self.source, first)),
                None => self.conditional(rest).then_some(())?,
            }
            Some(1)
        } else if let Some(length) = self.block_head(rest) {
            let head = self.spell(rest[..length - 1].iter().copied());
            rest.get(length).filter(|next| next.text != "}")?;
            self.blocks.push((head, self.conditionals.join(" ")));
            self.writer.skip(span(length));
            Some(length)
        } else if first.text == "}" && self.class.is_none() {
            let (head, _) = self.blocks.pop_if(|(_, around)| *around == self.conditionals.join(" "))?;
            let length = 1 + usize::from(rest.get(1).is_some_and(|next| next.text == ";"));
            self.writer.skip(span(length));
            let comment = rest.get(length).filter(|next| next.kind == Kind::Comment && next.breaks == 0);
            comment.inspect(|comment| self.closing_comment(comment, &head));
            Some(length + usize::from(comment.is_some()))
        } else if self.class.is_some() && ACCESS.contains(&first.text) {
            let length = line(":").filter(|length| *length <= 3)?;
            self.class.as_mut()?.access =
                rest[..length].iter().map(|part| part.text).collect::<Vec<_>>().join(" ");
            self.writer.skip(span(length));
            Some(length)
        } else if self.class.is_none() && first.text == "using" {
            let length = line(";").filter(|length| rest[..*length].iter().all(|part| part.text != "="))?;
            let name = if rest[1].text == "namespace" { "" } else { rest[length - 2].text }.to_owned();
            let (source, condition) = (
                self.spell(rest[..length - 1].iter().copied()).replace(" :: ", "::"),
                self.conditionals.join(" "),
            );
            self.import(
                Import {
                    form: Form::Directive,
                    name,
                    source,
                    conditions: (!condition.is_empty()).then(|| condition.into()).into_iter().collect(),
                    module: self.namespace(),
                    ..Import::default()
                },
                &rest[..length],
                &[],
            );
            Some(length)
        } else {
            None
        }
    }

    fn import(&mut self, import: Import, statement: &[Lexeme], parts: &[Lexeme]) {
        let span = statement[0].start..statement[statement.len() - 1].end;
        self.writer.skip(span.clone());
        let trimmings = parts.iter().filter(|part| !part.is_code()).map(|comment| Import {
            form: Form::Comment,
            source: self.source[comment.span()].escape_ascii().to_string(),
            ..Import::default()
        });
        let placed =
            |import: Import| Import { span: span.clone(), is_certain: true, is_hoisted: true, ..import };
        let imports: Vec<Import> = [import].into_iter().chain(trimmings).map(placed).collect();
        self.writer.imports.extend(imports);
    }

    /// Writes the item that follows `comments` comments, and returns the length of all that.
    fn item(&mut self, rest: &[Lexeme<'a>], comments: usize) -> usize {
        let first = rest[comments];
        let is_directive = first.kind == Kind::Directive && !first.opens_a_conditional();
        let extent = match first.text {
            _ if is_directive => Ok(1),
            // The body of a function whose head was not recognised.
            "{" => Err(rest.len() - comments),
            _ => extent::of_declaration(&rest[comments..]),
        };
        let mut length = comments + extent.unwrap_or_else(|length| length);
        length +=
            usize::from(rest.get(length).is_some_and(|next| next.kind == Kind::Comment && next.breaks == 0));
        let lexemes = &rest[..length];
        let code = code_of(lexemes);
        let declaration = Declaration::new(&code);
        let access = self.class.iter().map(|class| format!("`{}`", class.access).into());
        let conditions = self.conditions().into_iter().chain(access).collect();
        let placed = Item {
            span: lexemes[0].start..lexemes[length - 1].end,
            conditions,
            module: self.namespace(),
            is_hoisted: true,
            ..Item::default()
        };
        let function = declaration
            .function()
            .filter(|_| self.class.is_some() || declaration.macro_arguments().is_none());
        let is_function = |function: &Function| {
            function.has_a_body || self.class.is_some() || declaration.has_typed_parameters(function)
        };
        if extent.is_err() || first.opens_a_conditional() || code.iter().any(|part| part.kind == Kind::Stray)
        {
            let binds = self.names(&declaration, function.as_ref());
            self.writer.begin(Item {
                role: Role::Field,
                kind: ItemKind::Text,
                binds,
                is_unparsed: extent.is_err(),
                is_pinned: extent.is_err(),
                ..placed
            });
            self.writer.leaf(lexemes[0].start..lexemes[length - 1].end);
            self.mentions(lexemes, &[]);
            if extent.is_err() {
                self.modes
                    .push(format!("text that does not parse: {}", self.spell(code.iter().copied().take(8))));
            }
        } else if is_directive {
            let Item { role, kind, copying, is_pinned, .. } = self.describe_directive(&first);
            self.writer.begin(Item { role, kind, copying, is_pinned, module: String::new(), ..placed });
            self.tokens(lexemes, &FxHashSet::default());
            let parts = lexer::arguments(self.source, &first);
            let takes_arguments =
                matches!(parts[..], [name, open, ..] if open.text == "(" && name.end == open.start);
            let parameters = parts.iter().skip(2).take_while(|part| takes_arguments && part.text != ")");
            self.mentions(lexemes, &parameters.map(|part| part.text).collect::<Vec<_>>());
        } else if let Some(function) = function.filter(is_function) {
            self.function(lexemes, &declaration, &function, placed);
            return length;
        } else if let Some((keyword, brace)) = declaration.type_body() {
            self.defined_type(lexemes, &declaration, (keyword, brace), placed);
            return length;
        } else {
            self.plain_declaration(lexemes, &declaration, placed);
        }
        self.writer.end();
        length
    }
}
