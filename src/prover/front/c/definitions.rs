//! Outlines functions, types and variables.
//!
//! A method with its body in the class is two items: a member that declares it, and a definition
//! written as it would be outside.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::declaration::{Declaration, Function, SPECIFIERS, closer};
use super::lexer::{Kind, Lexeme};
use super::outliner::{Class, Outliner, code_of};
use crate::prover::model::{Access, Activity, Copying, Item, Kind as ItemKind, Name, Role, Visibility};

/// The lexemes that start in `offsets`.
fn within<'l, 'a>(lexemes: &'l [Lexeme<'a>], offsets: Range<usize>) -> &'l [Lexeme<'a>] {
    let index = |offset: usize| lexemes.partition_point(|lexeme| lexeme.start < offset);
    &lexemes[index(offsets.start)..index(offsets.end)]
}

impl<'a> Outliner<'a> {
    /// `name` with the class around it.
    fn member_name(&self, name: &str) -> String {
        self.class.as_ref().map_or(name.to_owned(), |class| format!("{}::{name}", class.name))
    }

    pub fn names(&self, declaration: &Declaration, function: Option<&Function>) -> Vec<Name> {
        let code = declaration.code;
        let qualified = |name: usize| {
            let start = (0..=name).rev().step_by(2).find(|index| *index < 2 || code[index - 1].text != "::");
            code[start.unwrap_or(name)..=name].iter().map(|part| part.text).collect::<String>()
        };
        let names: Vec<String> = match (function, declaration.macro_arguments()) {
            (Some(function), _) => {
                let parts = code[function.name.clone()].iter().map(|part| part.text).collect::<String>();
                // A specialisation goes by its template's name.
                vec![
                    parts
                        .split_once('<')
                        .filter(|(_, rest)| !parts.contains("operator") && !rest.contains("::"))
                        .map_or(parts.as_str(), |(name, _)| name)
                        .to_owned(),
                ]
            }
            (_, Some(arguments)) => arguments
                .iter()
                .take(1)
                .filter(|part| part.is_name() && !declaration.has("{"))
                .map(|part| part.text.to_owned())
                .collect(),
            _ => {
                let body = declaration.type_body();
                let is_open_enum = |(keyword, _): &(usize, usize)| {
                    declaration.text(*keyword) == "enum"
                        && !matches!(declaration.text(keyword + 1), "class" | "struct")
                };
                let enumerators = body
                    .filter(is_open_enum)
                    .map(|(_, brace)| declaration.enumerators(brace))
                    .unwrap_or_default();
                let others = declaration.declarators().into_iter().chain(enumerators).map(qualified);
                body.and(declaration.tag()).map(str::to_owned).into_iter().chain(others).collect()
            }
        };
        let mut names: Vec<Name> = names.iter().map(|name| self.member_name(name).into()).collect();
        names.dedup();
        names
    }

    /// Records who can link to the item, and returns the offsets of the keywords that say so.
    fn linkage_keywords(
        &mut self,
        declaration: &Declaration,
        name: &str,
        is_in_its_class: bool,
    ) -> FxHashSet<usize> {
        let is_hidden = self.blocks.iter().any(|(head, _)| head == "namespace");
        let is_static = is_hidden || (declaration.has("static") && !is_in_its_class);
        let text = match (is_static, is_in_its_class || declaration.has("inline")) {
            (true, _) => "static",
            (false, true) => "inline",
            (false, false) => "external",
        };
        let offset = declaration.code.first().map_or(0, |first| first.start);
        self.writer.visibility(Visibility {
            name: Name::any(name),
            is_inline: text == "inline",
            access: if is_static { Access::Private } else { Access::Public },
            text: text.to_owned(),
            offset,
        });
        let keywords = if is_in_its_class { &SPECIFIERS[..] } else { &["static", "inline"] };
        keywords
            .iter()
            .filter_map(|keyword| declaration.find(keyword))
            .map(|index| declaration.code[index].start)
            .collect()
    }

    /// What the linker matches, then a tab and any default arguments.
    fn signature(
        &self,
        declaration: &Declaration,
        name: &str,
        end: usize,
        left_out: &[Range<usize>],
        defaults: &[Range<usize>],
    ) -> String {
        let code = declaration.code;
        let is_kept = |index: &usize| {
            !SPECIFIERS.contains(&code[*index].text)
                && !left_out.iter().chain(defaults).any(|range| range.contains(index))
        };
        let defaults: Vec<String> =
            defaults.iter().map(|default| self.spell(code[default.clone()].iter().copied())).collect();
        let of_type = self.spell((0..end).filter(is_kept).map(|index| code[index]));
        format!("{}::{name} {of_type}\t{}", self.namespace(), defaults.join(",").trim_start_matches(','))
    }

    pub fn function(
        &mut self,
        lexemes: &[Lexeme<'a>],
        declaration: &Declaration<'_, 'a>,
        function: &Function,
        placed: Item,
    ) -> Option<()> {
        let code = declaration.code;
        let binds = self.names(declaration, Some(function));
        let Some(class) = &self.class else {
            return self.free_function(lexemes, declaration, function, Item { binds, ..placed }, false);
        };
        let is_separable = function.has_a_body
            && !class.is_template
            && !declaration.has("template")
            && !declaration.has("friend")
            && lexemes
                .iter()
                .all(|part| part.kind != Kind::Directive || part.start > code[function.head_end].start);
        // The order of virtual methods is the layout of their table.
        // And `T (*name)(…)` or `T name attribute(…)` is data.
        let may_be_data = !function.has_a_body
            && (declaration.text(closer(code, function.name.end).map_or(0, |end| end + 1)) == "("
                || (!declaration.has_typed_parameters(function)
                    && function.name.start > 1
                    && code[function.name.start - 1].is_name()
                    && !matches!(declaration.before(function.name.start - 1), "const" | "::" | "static")));
        let role = if declaration.has("virtual") || may_be_data { Role::Field } else { Role::Definition };
        self.writer.begin(Item { role, kind: ItemKind::Member, binds, ..placed });
        let last = code.last()?;
        let body = match code.get(function.head_end) {
            Some(start) if is_separable || !function.has_a_body => start.start..last.end,
            _ => last.end..last.end,
        };
        let declared = [within(lexemes, 0..body.start), within(lexemes, body.end..usize::MAX)];
        self.tokens(declared[0], &FxHashSet::default());
        if is_separable || code.len() == function.head_end + 1 {
            self.writer.skip(body.clone());
        }
        self.tokens(declared[1], &FxHashSet::default());
        self.mentions(declared[0], &parameter_names(declaration, function));
        self.writer.end();
        let definition = (within(lexemes, code[0].start..last.end).to_vec(), self.conditions());
        self.class.as_mut()?.definitions.extend(is_separable.then_some(definition));
        Some(())
    }

    fn free_function(
        &mut self,
        lexemes: &[Lexeme<'a>],
        declaration: &Declaration<'_, 'a>,
        function: &Function,
        placed: Item,
        is_in_its_class: bool,
    ) -> Option<()> {
        let (code, name) = (declaration.code, placed.binds.first()?.clone());
        // Outside its class, a method's return type needs the class's name before a member type.
        let class = name.rsplit("::").nth(1);
        let own_qualifiers = (0..function.name.start)
            .filter(|index| Some(code[*index].text) == class && declaration.text(index + 1) == "::")
            .map(|index| index..index + 2);
        let names = function.parameters.iter().filter_map(|parameter| declaration.name_of(parameter));
        let left_out: Vec<_> = names
            .map(|name| name..name + 1)
            .chain([function.name.clone()])
            .chain(own_qualifiers.clone())
            .collect();
        let defaults: Vec<_> =
            function.parameters.iter().map(|parameter| declaration.default_of(parameter)).collect();
        let mut signature = self.signature(declaration, &name, function.head_end, &left_out, &defaults);
        if is_in_its_class {
            signature.truncate(signature.find('\t')? + 1);
        }
        // What an attribute says holds for the definition too, so it may not simply go.
        let has_attribute =
            ["__attribute__", "__declspec", "[", "="].iter().any(|text| declaration.has(text));
        let (role, label) = match (function.has_a_body, name.contains("::")) {
            (true, is_method) => {
                (Role::Definition, if is_method { ItemKind::Method } else { ItemKind::Function })
            }
            (false, _) => {
                (if has_attribute { Role::Definition } else { Role::Prototype }, ItemKind::Prototype)
            }
        };
        let is_member_only = ["virtual", "explicit", "override"].iter().any(|word| declaration.has(word))
            || (label == ItemKind::Method && declaration.has("static"));
        if is_member_only && !is_in_its_class {
            self.writer.fault(code[0].start, "a keyword outside the class that belongs inside it");
        }
        let starts_up =
            code[..function.head_end].iter().any(|part| matches!(part.text, "constructor" | "destructor"))
                && has_attribute;
        let activity = if starts_up { Activity::Computes } else { Activity::Inert };
        self.writer.begin(Item { role, kind: label, signature, activity, ..placed });
        let mut omitted =
            self.linkage_keywords(declaration, code[function.name.end - 1].text, is_in_its_class);
        let qualifiers = function.name.start..function.own_name;
        let said_elsewhere = defaults
            .into_iter()
            .filter(|_| is_in_its_class)
            .flatten()
            .chain(qualifiers)
            .chain(own_qualifiers.flatten());
        let semicolon = code.last().filter(|last| function.has_a_body && last.text == ";");
        omitted.extend(said_elsewhere.map(|index| &code[index]).chain(semicolon).map(|part| part.start));
        let head = within(lexemes, 0..code.get(function.head_end).map_or(0, |body| body.start));
        omitted.extend(head.iter().filter(|part| is_in_its_class && !part.is_code()).map(|part| part.start));
        self.tokens(lexemes, &omitted);
        let kept: Vec<Lexeme> =
            lexemes.iter().copied().filter(|part| !omitted.contains(&part.start)).collect();
        self.mentions(&kept, &parameter_names(declaration, function));
        self.writer.end();
        Some(())
    }

    pub fn defined_type(
        &mut self,
        lexemes: &[Lexeme<'a>],
        declaration: &Declaration<'_, 'a>,
        (keyword, brace): (usize, usize),
        placed: Item,
    ) {
        let (code, binds) = (declaration.code, self.names(declaration, None));
        let is_variable = !declaration.has("typedef") && !declaration.declarators().is_empty();
        let role = if self.class.is_some() { Role::Field } else { Role::Definition };
        let name = binds.first().cloned().unwrap_or_default();
        self.writer.begin(Item { role, kind: ItemKind::Type, binds, is_variable, ..placed });
        let omitted = if self.class.is_none() {
            self.linkage_keywords(declaration, &name, false)
        } else {
            FxHashSet::default()
        };
        let is_a_container = self.class.is_none() && declaration.text(keyword) != "enum";
        let inside =
            closer(code, brace).filter(|_| is_a_container).map(|end| code[brace].end..code[end].start);
        let Some((inside, name)) = inside.zip(declaration.tag()) else {
            self.tokens(lexemes, &omitted);
            self.mentions(lexemes, &[]);
            return self.writer.end();
        };
        let outside = [within(lexemes, 0..inside.start), within(lexemes, inside.end..usize::MAX)];
        self.tokens(outside[0], &omitted);
        self.mentions(&outside.concat(), &[]);
        let access = if declaration.text(keyword) == "class" { "private :" } else { "public :" }.to_owned();
        self.class =
            Some(Class { name, access, is_template: declaration.has("template"), definitions: Vec::new() });
        let modes = self.modes.clone();
        self.sequence(within(lexemes, inside));
        self.modes.retain(|mode| mode.starts_with('#') || modes.contains(mode));
        self.tokens(outside[1], &omitted);
        self.writer.end();
        for (lexemes, conditions) in
            self.class.as_mut().map(|class| std::mem::take(&mut class.definitions)).unwrap_or_default()
        {
            let code = code_of(&lexemes);
            let declaration = Declaration::new(&code);
            let (Some(function), Some(last)) = (declaration.function(), code.last()) else { continue };
            let (binds, span) = (self.names(&declaration, Some(&function)), code[0].start..last.end);
            let end = self.writer.seek(span.start);
            let item = Item {
                binds,
                span,
                conditions,
                module: self.namespace(),
                is_hoisted: true,
                ..Item::default()
            };
            self.free_function(&lexemes, &declaration, &function, item, true);
            self.writer.seek(end);
        }
        self.class = None;
    }

    /// Variables, aliases, forward declarations and uses of macros. Leaves the item open.
    pub fn plain_declaration(
        &mut self,
        lexemes: &[Lexeme<'a>],
        declaration: &Declaration<'_, 'a>,
        placed: Item,
    ) {
        let code = declaration.code;
        let mut item = Item { role: Role::Definition, binds: self.names(declaration, None), ..placed };
        let declarators = declaration.declarators();
        let is_alias = ["typedef", "using", "namespace"].iter().any(|keyword| declaration.has(keyword));
        let is_lone_macro = code.last().is_some_and(|last| !matches!(last.text, ";" | "}"));
        match declarators[..] {
            _ if self.class.is_some() => (item.role, item.kind) = (Role::Field, ItemKind::Member),
            _ if declaration.is_forward_declaration() => {
                (item.role, item.kind, item.signature) =
                    (Role::Prototype, ItemKind::ForwardDeclaration, self.spell(code.iter().copied()));
            }
            _ if is_lone_macro && self.change_mode(code) => {
                item = Item {
                    role: Role::Field,
                    kind: ItemKind::MacroCall,
                    binds: Vec::new(),
                    copying: Copying::PerFile,
                    ..item
                };
            }
            _ if is_alias => item.kind = ItemKind::Alias,
            _ if declaration.macro_arguments().is_some() => {
                let is_inert = code[0].text.ends_with("tatic_assert") || declaration.has("{");
                item.kind = ItemKind::MacroCall;
                item.activity = if is_inert { Activity::Inert } else { Activity::Computes };
                item.binds.retain(|_| !is_inert);
            }
            [name, ..] if !declaration.has("template") => {
                let end = declaration.value_start(name);
                item.signature = self.signature(declaration, &item.word(), end, &[], &[]);
                item.loose_signature = item
                    .signature
                    .split_once("[ ")
                    .and_then(|(head, rest)| Some(format!("{head}[ {}", rest.get(rest.find(']')?..)?)));
                item.is_variable = !declaration.is_constant(name);
                item.kind = if item.is_variable { ItemKind::Variable } else { ItemKind::Constant };
                if declaration.has("extern") && end + 1 >= code.len() && declarators.len() == 1 {
                    (item.role, item.kind) = (Role::Prototype, ItemKind::Prototype);
                } else if declaration.activity(name) != Activity::Inert {
                    item.activity = declaration.activity(name);
                } else if !item.is_variable
                    && matches!(code[end..], [_, value, _] if matches!(value.kind, Kind::Number | Kind::Text))
                    && declaration.has("static")
                {
                    item.copying = Copying::IntoNewFiles;
                }
            }
            _ => item.kind = ItemKind::Declaration,
        }
        let name = item.word().to_owned();
        self.writer.begin(item);
        let omitted = if self.class.is_none() {
            self.linkage_keywords(declaration, &name, false)
        } else {
            FxHashSet::default()
        };
        self.tokens(lexemes, &omitted);
        let kept: Vec<Lexeme> =
            lexemes.iter().copied().filter(|part| !omitted.contains(&part.start)).collect();
        self.mentions(&kept, &[]);
    }

    /// A lone macro may open or close something, as `BEGIN_NAMESPACE` does. Returns whether it may.
    fn change_mode(&mut self, code: &[Lexeme<'a>]) -> bool {
        let has_word = |words: &[&str]| code[0].text.split('_').any(|word| words.contains(&word));
        let closes =
            has_word(&["END", "POP"]) && self.modes.last().is_some_and(|mode| !mode.starts_with('#'));
        let opens = !closes && (code.len() == 1 || !has_word(&["DECLARE", "DEFINE", "REGISTER"]));
        self.modes.truncate(self.modes.len() - usize::from(closes));
        self.modes.extend(opens.then(|| self.spell(code.iter().copied())));
        closes || opens
    }
}

fn parameter_names<'a>(declaration: &Declaration<'_, 'a>, function: &Function) -> Vec<&'a str> {
    let names = function.parameters.iter().filter_map(|parameter| declaration.name_of(parameter));
    names.map(|name| declaration.text(name)).collect()
}
