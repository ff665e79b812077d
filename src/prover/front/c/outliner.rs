//! Divides a C or C++ file into items and includes.

use std::sync::Arc;

use bstr::ByteSlice;
use itertools::Itertools;

use super::context::{Block, Class, Context, Definition, Dialect};
use super::declaration::{Declaration, Function, closer};
use super::lexer::{self, Lexeme, Sort, code_of, part, span_of, within};
use super::tokens::{Offsets, Parameters, Symbols};
use super::{bindings, directives, effects, extent};
use crate::prover::front::syntax::check_line_structure;
use crate::prover::front::writer::Writer;
use crate::prover::limits;
use crate::prover::model::facts::CFact;
use crate::prover::model::{Form, Import, Item, Kind, Outline, Role};

const ACCESS: [&str; 6] = ["public", "protected", "private", "signals", "Q_SIGNALS", "slots"];

pub fn outline(source: &Arc<[u8]>, dialect: Dialect) -> Result<Outline, String> {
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
    let (conditionals, blocks, modes, class, types, included, inline_methods) = Default::default();
    let mut context = Context {
        dialect,
        source,
        writer: Writer::new(Arc::clone(source)),
        conditionals,
        blocks,
        modes,
        class,
        types,
        included,
        inline_methods,
    };
    context.writer.skip(0..if source.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
    context.file(&lexemes);
    if !context.conditionals.is_empty() || !context.blocks.is_empty() {
        context.writer.items.iter_mut().for_each(|item| item.conditions.push(CFact::UnclosedBlock.into()));
    }
    context.find_inline_methods_without_a_body();
    context.writer.finish()
}

impl<'a> Context<'a> {
    fn file(&mut self, lexemes: &[Lexeme<'a>]) {
        let Some((name, places)) = directives::guard(self.source, lexemes) else {
            return self.sequence(lexemes);
        };
        let (mut start, mut span) = (0, None);
        for (place, line) in places.into_iter().filter_map(|place| Some((place, lexemes.get(place)?))) {
            self.sequence(part(lexemes, start..place));
            self.pass_over(line, name);
            (start, span) = (place + 1, span.or(Some(line.span())));
        }
        self.sequence(part(lexemes, start..));
        let (name, source, span) = (name.to_owned(), format!("#ifndef {name}"), span.unwrap_or_default());
        self.writer.imports.push(Import { form: Form::Identity, name, source, span, ..Import::default() });
    }

    fn is_at_the_top(&self) -> bool {
        self.writer.imports.iter().all(|import| import.form == Form::Identity)
            && self.writer.items.iter().rev().all(|item| item.role == Role::Header)
    }

    /// Writes the contents of a file or a class.
    fn sequence(&mut self, mut rest: &[Lexeme<'a>]) {
        while !rest.is_empty() {
            let is_attached = |(index, next): &(usize, &Lexeme)| *index == 0 || next.breaks <= 1;
            let run = rest
                .iter()
                .enumerate()
                .take_while(|next| is_attached(next) && next.1.sort == Sort::Comment)
                .count();
            let (comments, code) = rest.split_at(run);
            let is_licence =
                |comment: &Lexeme| self.text(comment).to_ascii_lowercase().contains_str("copyright");
            let is_header = self.is_at_the_top();
            let takes_comments = |next: &Lexeme| {
                next.breaks <= 1
                    && (matches!(next.sort, Sort::Word | Sort::Punctuation) || next.text == "#define")
                    && !matches!(next.text, "}" | "namespace" | "using")
                    && !ACCESS.contains(&next.text)
                    && self.block_head(code).is_none()
            };
            let taken = if run > 0
                && (!code.first().is_some_and(takes_comments)
                    || (is_header && comments.iter().any(is_licence)))
            {
                self.comments(comments, is_header);
                run
            } else {
                self.structure(code).unwrap_or_else(|| self.item(rest, run))
            };
            rest = part(rest, taken.max(1)..);
        }
    }

    /// The length of `namespace name {` or `extern "C" {`.
    fn block_head(&self, rest: &[Lexeme]) -> Option<usize> {
        let is_named = |part: &Lexeme| part.sort == Sort::Word || part.text == "::";
        let length = match rest {
            [first, second, ..] if first.text == "extern" && second.sort == Sort::Text => 2,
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
        let through = |end: &str| {
            rest.get(
                ..=rest
                    .iter()
                    .take_while(|part| part.is_code())
                    .take(16)
                    .position(|part| part.text == end)?,
            )
        };
        if first.sort == Sort::Directive {
            match self.import_of(first).filter(|import| !self.is_included_again(import)) {
                Some(import) => self.import(import, &[*first], &lexer::arguments(self.source, first)),
                None => self.conditional(rest)?,
            }
            Some(1)
        } else if let Some(length) = self.block_head(rest) {
            rest.get(length).filter(|next| next.text != "}")?;
            let head = self.spell(rest.iter().take(length - 1).copied());
            self.blocks.push(Block { head, around: self.conditionals.clone() });
            self.writer.skip(span_of(part(rest, ..length)));
            Some(length)
        } else if first.text == "}" && self.class.is_none() {
            let block = self.blocks.pop_if(|block| block.around == self.conditionals)?;
            let length = 1 + usize::from(rest.get(1).is_some_and(|next| next.text == ";"));
            self.writer.skip(span_of(part(rest, ..length)));
            let comment = rest.get(length).filter(|next| next.sort == Sort::Comment && next.breaks == 0);
            comment.inspect(|comment| self.closing_comment(comment, &block.head));
            Some(length + usize::from(comment.is_some()))
        } else if self.class.is_some() && ACCESS.contains(&first.text) {
            let label = through(":").filter(|label| label.len() <= 3)?;
            self.class.as_mut()?.access = label.iter().map(|part| part.text).join(" ");
            self.writer.skip(span_of(label));
            Some(label.len())
        } else if self.class.is_none() && first.text == "using" {
            let statement = through(";").filter(|statement| statement.iter().all(|part| part.text != "="))?;
            let (_, words) = statement.split_last()?;
            let name = if words.get(1)?.text == "namespace" { "" } else { words.last()?.text }.to_owned();
            let source = self.spell(words.iter().copied()).replace(" :: ", "::");
            let (conditions, module) = (self.branches().collect(), self.namespace());
            self.import(
                Import { form: Form::Directive, name, source, conditions, module, ..Import::default() },
                statement,
                &[],
            );
            Some(statement.len())
        } else {
            None
        }
    }

    /// A header with no guard makes something else of each set of macros.
    fn is_included_again(&mut self, import: &Import) -> bool {
        let count = self.writer.items.len();
        let first = *self.included.entry(import.source.clone()).or_insert(count);
        let mut between = self.writer.items.iter().skip(first);
        import.source.starts_with('"')
            && between.any(|item| item.kind == Kind::Macro)
            && self
                .writer
                .imports
                .iter()
                .any(|earlier| earlier.source == import.source && earlier.conditions == import.conditions)
    }

    fn import(&mut self, import: Import, statement: &[Lexeme], parts: &[Lexeme]) {
        let span = span_of(statement);
        self.writer.skip(span.clone());
        let comments = parts.iter().filter(|part| !part.is_code()).map(|comment| Import {
            form: Form::Comment,
            source: self.text(comment).escape_ascii().to_string(),
            ..Import::default()
        });
        let placed =
            |import: Import| Import { span: span.clone(), is_certain: true, is_hoisted: true, ..import };
        let imports: Vec<Import> = [import].into_iter().chain(comments).map(placed).collect();
        self.writer.imports.extend(imports);
    }

    /// Writes the item that follows `comments` comments, and returns the length of all that.
    fn item(&mut self, rest: &[Lexeme<'a>], comments: usize) -> usize {
        let Some(first) = rest.get(comments) else { return comments };
        let is_directive = first.sort == Sort::Directive && !first.opens_a_conditional();
        let extent = match first.text {
            _ if is_directive => Ok(1),
            // The body of a function whose head was not recognised.
            "{" => Err(rest.len() - comments),
            _ => extent::of_declaration(part(rest, comments..)),
        };
        let mut length = comments + extent.unwrap_or_else(|length| length);
        length +=
            usize::from(rest.get(length).is_some_and(|next| next.sort == Sort::Comment && next.breaks == 0));
        let lexemes = part(rest, ..length);
        let code = code_of(lexemes);
        let declaration = Declaration::new(&code);
        let section = self.class.iter().map(|class| CFact::Section(class.access.clone()).into());
        let conditions = self.conditions().into_iter().chain(section).collect();
        let placed = Item {
            span: span_of(lexemes),
            conditions,
            module: self.namespace(),
            is_hoisted: true,
            ..Item::default()
        };
        let function = declaration
            .function()
            .filter(|_| self.class.is_some() || declaration.macro_arguments().is_none());
        let is_function = |function: &Function| {
            function.has_a_body
                || self.class.is_some()
                || declaration.has_typed_parameters(function, self.dialect == Dialect::Cpp)
                || function.parameters.iter().all(|parameter| {
                    parameter.len() == 1 && self.types.contains(declaration.text(parameter.start))
                })
        };
        if extent.is_err() || first.opens_a_conditional() || code.iter().any(|part| part.sort == Sort::Stray)
        {
            let (binds, is_unparsed) = (self.names(&declaration, function.as_ref()), extent.is_err());
            self.writer.begin(Item {
                role: Role::Field,
                kind: Kind::Text,
                binds,
                is_unparsed,
                is_pinned: is_unparsed,
                ..placed
            });
            self.writer.leaf(span_of(lexemes));
            self.mentions(lexemes, &Parameters::default());
            self.writer.end();
            if is_unparsed {
                self.enter_mode(
                    &format!("text that does not parse: {}", self.spell(code.iter().copied().take(8))),
                    false,
                );
            }
        } else if is_directive {
            self.directive(lexemes, first, placed);
        } else if let Some(function) = function.filter(is_function) {
            self.function(lexemes, &declaration, &function, placed);
        } else if let Some(body) = declaration.type_body() {
            self.defined_type(lexemes, &declaration, body, placed);
        } else {
            self.plain_declaration(lexemes, &declaration, placed);
        }
        // What follows belongs to a module, or sees one.
        let keyword = declaration.text(usize::from(first.text == "export"));
        if self.dialect == Dialect::Cpp && self.class.is_none() && matches!(keyword, "module" | "import") {
            self.enter_mode(&self.spell(code.iter().copied()), true);
        }
        if self.class.is_none() && (declaration.has("typedef") || declaration.has("using")) {
            self.types
                .extend(declaration.declarators().into_iter().map(|name| declaration.text(name).to_owned()));
        }
        length
    }

    fn defined_type(
        &mut self,
        lexemes: &[Lexeme<'a>],
        declaration: &Declaration<'_, 'a>,
        (keyword, brace): (usize, usize),
        placed: Item,
    ) {
        let (code, binds) = (declaration.code, self.names(declaration, None));
        let is_variable = !declaration.has("typedef") && !declaration.declarators().is_empty();
        let role = if self.class.is_some() { Role::Field } else { Role::Definition };
        self.writer.begin(Item { role, kind: Kind::Type, binds, is_variable, ..placed });
        let makes_an_object =
            is_variable && self.dialect == Dialect::Cpp && declaration.text(keyword) != "enum";
        if let Some(item) = self.writer.current().filter(|_| makes_an_object) {
            effects::call_anything(item, u8::from(self.class.is_some()));
        }
        let omitted =
            if self.class.is_none() { self.linkage_keywords(declaration, false) } else { Offsets::default() };
        let is_a_container = declaration.text(keyword) != "enum";
        let end = closer(code, brace).filter(|_| is_a_container).and_then(|end| declaration.offset(end));
        let (Some(open), Some(end), Some(name)) = (code.get(brace), end, declaration.tag()) else {
            self.write(lexemes, &omitted, &Parameters::default());
            return self.writer.end();
        };
        let (head, tail) = (within(lexemes, 0..open.end), within(lexemes, end..usize::MAX));
        self.mentions(&[head, tail].concat(), &Parameters::default());
        self.tokens(head, &omitted, &Symbols::default());
        let access = if declaration.text(keyword) == "class" { "private :" } else { "public :" }.to_owned();
        let outer = self.class.take();
        self.class = Some(Class {
            name,
            access,
            is_template: declaration.has("template") || outer.as_ref().is_some_and(|outer| outer.is_template),
            definitions: Vec::new(),
            path: outer.iter().map(|outer| &*outer.path).chain([name]).join("::"),
        });
        let modes = self.modes.len();
        self.sequence(within(lexemes, open.end..end));
        self.leave_modes(modes);
        self.tokens(tail, &omitted, &Symbols::default());
        self.writer.end();
        let definitions =
            std::mem::replace(&mut self.class, outer).into_iter().flat_map(|class| class.definitions);
        match &mut self.class {
            Some(outer) => outer.definitions.extend(definitions),
            None => definitions.for_each(|definition| self.method_body(definition)),
        }
    }

    fn method_body(&mut self, Definition { lexemes, conditions, class }: Definition<'a>) {
        let code = code_of(&lexemes);
        let declaration = Declaration::new(&code);
        let Some(function) = declaration.function() else { return };
        let (binds, span) = (bindings::of(&declaration, Some(&function), Some(&class)), span_of(&code));
        let end = self.writer.seek(span.start);
        let item =
            Item { binds, span, conditions, module: self.namespace(), is_hoisted: true, ..Item::default() };
        self.free_function(&lexemes, &declaration, &function, item, true);
        self.writer.seek(end);
    }
}
