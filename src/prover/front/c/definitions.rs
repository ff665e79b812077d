//! Outlines functions, variables and other declarations that hold no items.
//!
//! A method with its body in the class is two items: a member that declares it, and a definition
//! written as it would be outside.

use std::ops::Range;

use itertools::Itertools;

use super::context::{Block, Context, Definition, Dialect};
use super::declaration::{Declaration, Function, SPECIFIERS, closer};
use super::lexer::{Lexeme, Sort, part, span_of, within};
use super::tokens::{Offsets, Parameters, optional_qualifiers};
use super::{bindings, effects};
use crate::prover::model::facts::CFact;
use crate::prover::model::{Access, Activity, Copying, Declared, Item, Kind, Name, Role, Visibility};

/// Those of a function, and the types that it is a template over.
fn parameters(declaration: &Declaration, function: &Function) -> Parameters {
    let values = function.parameters.iter().filter_map(|parameter| declaration.name_of(parameter));
    let end = declaration.find("template").and_then(|keyword| closer(declaration.code, keyword + 1));
    let types = (2..end.unwrap_or(0)).filter(|index| {
        matches!(declaration.before(*index), "class" | "typename")
            && matches!(declaration.text(index + 1), "," | ">" | "=")
    });
    let kinds =
        values.map(|index| (index, Kind::Parameter)).chain(types.map(|index| (index, Kind::TypeParameter)));
    kinds.filter_map(|(index, kind)| Some((declaration.offset(index)?, kind))).collect()
}

/// `ns::Class::name` is `Class::name` inside `ns`.
fn in_its_namespace(mut item: Item) -> Item {
    let Some(name) = item.binds.first_mut() else { return item };
    let owner = name.owner.clone().filter(|owner| !owner.contains('<')).unwrap_or_default();
    if let Some((outer, class)) = owner.rsplit_once("::") {
        name.owner = Some(class.to_owned());
        item.module =
            if item.module.is_empty() { outer.to_owned() } else { format!("{}::{outer}", item.module) };
    }
    item
}

impl<'a> Context<'a> {
    pub fn names(&self, declaration: &Declaration, function: Option<&Function>) -> Vec<Name> {
        bindings::of(declaration, function, self.class.as_ref().map(|class| class.name))
    }

    /// Records who can link to the open item, and returns the offsets of the keywords that say so.
    pub fn linkage_keywords(&mut self, declaration: &Declaration, is_in_its_class: bool) -> Offsets {
        let is_static =
            self.blocks.iter().any(Block::is_anonymous) || (declaration.has("static") && !is_in_its_class);
        let is_inline = !is_static
            && (is_in_its_class
                || ["inline", "__inline", "__inline__"].iter().any(|word| declaration.has(word)));
        let (access, text) = match (is_static, is_inline) {
            (true, _) => (Access::Private, "static"),
            (false, true) => (Access::Public, "inline"),
            (false, false) => (Access::Public, "external"),
        };
        let name = Name::any(self.writer.current().map_or("", |item| item.word()));
        let offset = declaration.offset(0).unwrap_or_default();
        self.writer.visibility(Visibility { name, access, is_inline, text: text.to_owned(), offset });
        let is_a_prototype =
            self.writer.current().is_some_and(|item| item.kind == Kind::Prototype) && declaration.has("(");
        let keywords: &[&str] = if is_in_its_class {
            &SPECIFIERS
        } else if is_a_prototype && !is_inline && !is_static {
            &["extern"]
        } else {
            &["static", "inline", "__inline", "__inline__"]
        };
        keywords.iter().filter_map(|keyword| declaration.offset(declaration.find(keyword)?)).collect()
    }

    /// A method that its class declares inline needs its body wherever it is called.
    pub fn find_inline_methods_without_a_body(&mut self) {
        let needed = self.inline_methods.iter().counts_by(|(name, _)| name);
        let methods = self.writer.items.iter().filter(|item| item.kind == Kind::Method);
        let defined = methods.filter_map(|method| method.binds.first()).counts();
        let lacking = self.inline_methods.iter().filter(|(name, _)| defined.get(name) < needed.get(name));
        let faults = lacking.filter_map(|(name, declared_at)| Some(((*declared_at)?, name.word.clone())));
        for (offset, word) in faults.collect_vec() {
            self.writer.fault(offset, CFact::InlineWithoutBody(word));
        }
    }

    /// The name, and the code before `end` that says what its type is.
    fn declared(
        &self,
        declaration: &Declaration<'_, 'a>,
        item: &Item,
        end: usize,
        left_out: &[Range<usize>],
    ) -> Declared {
        let left_out: Offsets = left_out.iter().cloned().flatten().collect();
        let optional = optional_qualifiers(part(declaration.code, ..end));
        let kept = (declaration.code.iter().take(end).enumerate())
            .filter(|(index, part)| !SPECIFIERS.contains(&part.text) && !left_out.contains(index));
        Declared {
            name: format!("{}::{}", item.module, item.binds.first().map(Name::to_string).unwrap_or_default()),
            of_type: self.spell(kept.map(|(_, part)| *part).filter(|part| !optional.contains(&part.start))),
            ..Declared::default()
        }
    }

    pub fn function(
        &mut self,
        lexemes: &[Lexeme<'a>],
        declaration: &Declaration<'_, 'a>,
        function: &Function,
        placed: Item,
    ) {
        let (code, binds) = (declaration.code, self.names(declaration, Some(function)));
        let Some(class) = &self.class else {
            return self.free_function(lexemes, declaration, function, Item { binds, ..placed }, false);
        };
        let (whole, head_end) = (span_of(code), declaration.offset(function.head_end));
        let is_separable = function.has_a_body
            && !class.is_template
            && !declaration.has("template")
            && !declaration.has("friend")
            && lexemes
                .iter()
                .all(|part| part.sort != Sort::Directive || head_end.is_some_and(|end| part.start > end));
        // The order of virtual methods is the layout of their table.
        // And `T (*name)(…)` or `T name attribute(…)` is data.
        let may_be_data = !function.has_a_body
            && (declaration.text(closer(code, function.name.end).map_or(0, |end| end + 1)) == "("
                || (!declaration.has_typed_parameters(function, false)
                    && function.name.start > 1
                    && declaration.follows_a_name(function.name.start)
                    && !matches!(declaration.before(function.name.start - 1), "const" | "::" | "static")));
        let role = if declaration.has("virtual") || may_be_data { Role::Field } else { Role::Definition };
        let is_only_declared = !function.has_a_body
            && !class.is_template
            && ["inline", "constexpr"].iter().any(|word| declaration.has(word))
            && !["template", "friend", "default", "delete"].iter().any(|word| declaration.has(word));
        let inline = binds.first().filter(|_| is_separable || is_only_declared);
        self.inline_methods
            .extend(inline.map(|name| (name.clone(), is_only_declared.then_some(whole.start))));
        self.writer.begin(Item { role, kind: Kind::Member, binds, ..placed });
        let body = head_end.filter(|_| is_separable || !function.has_a_body).unwrap_or(whole.end)..whole.end;
        self.write(within(lexemes, 0..body.start), &Offsets::default(), &parameters(declaration, function));
        if is_separable || code.len() == function.head_end + 1 {
            self.writer.skip(body.clone());
        }
        // Its body is an item of its own, which no name leads to.
        if let Some(member) = self.writer.current().filter(|_| !declaration.has("default")) {
            effects::call_anything(member, 1);
        }
        self.tokens(within(lexemes, body.end..usize::MAX), &Offsets::default(), &Default::default());
        self.writer.end();
        let conditions = self.conditions();
        if let Some(class) = self.class.as_mut().filter(|_| is_separable) {
            let lexemes = within(lexemes, whole).to_vec();
            class.definitions.push(Definition { lexemes, conditions, class: class.path.clone() });
        }
    }

    pub fn free_function(
        &mut self,
        lexemes: &[Lexeme<'a>],
        declaration: &Declaration<'_, 'a>,
        function: &Function,
        placed: Item,
        is_in_its_class: bool,
    ) {
        let placed = in_its_namespace(placed);
        let (code, name) = (declaration.code, placed.binds.first());
        // Outside its class, a method's return type needs the class's name before a member type.
        let class = name.and_then(bindings::class_of);
        let own_qualifiers: Vec<_> = (0..function.name.start)
            .filter(|index| Some(declaration.text(*index)) == class && declaration.text(index + 1) == "::")
            .map(|index| index..index + 2)
            .collect();
        let names = function.parameters.iter().filter_map(|parameter| declaration.name_of(parameter));
        let defaults: Vec<_> =
            function.parameters.iter().map(|parameter| declaration.default_of(parameter)).collect();
        let left_out = [
            names.map(|name| name..name + 1).collect(),
            vec![function.name.clone()],
            own_qualifiers.clone(),
            defaults.clone(),
        ];
        // A declaration keeps the defaults.
        let (own_defaults, declared_defaults) =
            if function.has_a_body { (Vec::new(), defaults) } else { (defaults, Vec::new()) };
        let prototype = (!is_in_its_class && declared_defaults.iter().any(|default| !default.is_empty()))
            .then(|| placed.clone());
        let defaults = own_defaults.iter().skip_while(|default| default.is_empty());
        let signature = Declared {
            defaults: defaults
                .map(|default| self.spell(part(code, default.clone()).iter().copied()))
                .collect(),
            ..self.declared(declaration, &placed, function.head_end, &left_out.concat())
        }
        .into();
        // What an attribute says holds for the definition too, so it may not simply go.
        let has_attribute =
            ["__attribute__", "__declspec", "[", "="].iter().any(|text| declaration.has(text));
        let (role, kind) = match (function.has_a_body, class) {
            (true, Some(_)) => (Role::Definition, Kind::Method),
            (true, None) => (Role::Definition, Kind::Function),
            (false, _) => (if has_attribute { Role::Definition } else { Role::Prototype }, Kind::Prototype),
        };
        let is_member_only = ["virtual", "explicit", "override"].iter().any(|word| declaration.has(word))
            || (kind == Kind::Method && declaration.has("static"));
        if is_member_only && !is_in_its_class {
            self.writer.fault(declaration.offset(0).unwrap_or_default(), CFact::MemberKeywordOutside);
        }
        let starts_up = has_attribute
            && code
                .iter()
                .take(function.head_end)
                .any(|part| matches!(part.text.trim_matches('_'), "constructor" | "destructor"));
        let activity = if starts_up { Activity::Runs } else { Activity::Inert };
        self.writer.begin(Item { role, kind, signature, activity, ..placed });
        let mut omitted = self.linkage_keywords(declaration, is_in_its_class);
        let said_elsewhere = declared_defaults
            .into_iter()
            .chain(own_qualifiers)
            .flatten()
            .chain(function.name.start..function.own_name);
        let semicolon = code.last().filter(|last| last.text == ";");
        omitted.extend(
            said_elsewhere.filter_map(|index| code.get(index)).chain(semicolon).map(|part| part.start),
        );
        let head = within(lexemes, 0..declaration.offset(function.head_end).unwrap_or(0));
        omitted.extend(head.iter().filter(|part| is_in_its_class && !part.is_code()).map(|part| part.start));
        self.write(lexemes, &omitted, &parameters(declaration, function));
        if let Some(item) = self.writer.current().filter(|_| starts_up) {
            effects::run_at_start_up(item);
            if !function.has_a_body {
                effects::call_anything(item, 0);
            }
        }
        self.writer.end();
        if let Some(placed) = prototype {
            self.implied_prototype(part(code, ..function.head_end), function, placed);
        }
    }

    /// A definition with default arguments is also the prototype that could have them in its place.
    fn implied_prototype(&mut self, head: &[Lexeme<'a>], definition: &Function, placed: Item) {
        let function = Function { has_a_body: false, ..definition.clone() };
        let end = self.writer.seek(span_of(head).start);
        self.free_function(
            head,
            &Declaration::new(head),
            &function,
            Item { span: span_of(head), ..placed },
            false,
        );
        self.writer.seek(end);
    }

    /// Variables, aliases, forward declarations and uses of macros.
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
        match declarators.first().copied() {
            name if self.class.is_some() => {
                (item.role, item.kind) = (Role::Field, Kind::Member);
                item.is_variable = !is_alias && name.is_some_and(|name| !declaration.is_constant(name));
            }
            _ if declaration.is_forward_declaration() => {
                (item.role, item.kind) = (Role::Prototype, Kind::ForwardDeclaration);
                item.signature = self.declared(declaration, &item, code.len(), &[]).into();
            }
            _ if is_lone_macro && may_change_the_mode(declaration) => {
                item = Item {
                    role: Role::Field,
                    kind: Kind::MacroCall,
                    binds: Vec::new(),
                    copying: Copying::PerFile,
                    ..item
                };
            }
            _ if is_alias => item.kind = Kind::Alias,
            _ if declaration.macro_arguments().is_some() => {
                let is_inert = declaration.text(0).ends_with("tatic_assert") || declaration.has("{");
                item.kind = Kind::MacroCall;
                item.activity = if is_inert { Activity::Inert } else { Activity::Computes };
                item.binds.retain(|_| !is_inert);
            }
            Some(name) if !declaration.has("template") => {
                self.describe_variable(&mut item, declaration, name)
            }
            _ => item.kind = Kind::Declaration,
        }
        self.writer.begin(item);
        let omitted =
            if self.class.is_none() { self.linkage_keywords(declaration, false) } else { Offsets::default() };
        self.write(lexemes, &omitted, &Parameters::default());
        self.describe_initialisation(declaration);
        self.writer.end();
    }

    /// In C the compiler works out each variable's first value.
    fn describe_initialisation(&mut self, declaration: &Declaration) {
        let Some(item) = self.writer.current() else { return };
        let is_dynamic = self.dialect == Dialect::Cpp && !declaration.has("constexpr");
        // That also initialises its static members.
        let instantiates_a_class =
            declaration.text(0) == "template" && matches!(declaration.text(1), "class" | "struct");
        if instantiates_a_class {
            effects::call_anything(item, 0);
        }
        let runs = match item.kind {
            Kind::Variable | Kind::Constant => is_dynamic,
            Kind::Declaration => is_dynamic && (declaration.has_a_value() || instantiates_a_class),
            Kind::Member => is_dynamic && declaration.has("static") && declaration.has("inline"),
            _ => item.activity == Activity::Computes,
        };
        if !runs {
            return;
        }
        effects::run_at_start_up(item);
        // A lambda may also be called later.
        if declaration
            .code
            .iter()
            .tuple_windows()
            .any(|(one, next)| one.text == "]" && matches!(next.text, "(" | "{"))
        {
            effects::call_anything(item, 1);
        }
    }

    fn describe_variable(&self, item: &mut Item, declaration: &Declaration<'_, 'a>, name: usize) {
        let (code, end) = (declaration.code, declaration.value_start(name));
        let close = closer(code, name + 1).filter(|_| declaration.text(name + 1) == "[");
        let bound = close.map_or(0..0, |close| name + 2..close);
        item.signature = Declared {
            bound: self.spell(part(code, bound.clone()).iter().copied()),
            ..self.declared(declaration, item, end, &[bound])
        }
        .into();
        item.is_variable = !declaration.is_constant(name);
        item.kind = if item.is_variable { Kind::Variable } else { Kind::Constant };
        if declaration.has("extern") && end + 1 >= code.len() && item.binds.len() == 1 {
            (item.role, item.kind) = (Role::Prototype, Kind::Prototype);
        } else if self.dialect == Dialect::Cpp && declaration.activity(name) != Activity::Inert {
            item.activity = declaration.activity(name);
        } else if !item.is_variable
            && matches!(part(code, end..), [_, value, _] if matches!(value.sort, Sort::Number | Sort::Text))
            && declaration.has("static")
        {
            item.copying = Copying::IntoNewFiles;
        }
    }
}

/// Whether a lone macro may open or close something, as `BEGIN_NAMESPACE` does.
fn may_change_the_mode(call: &Declaration) -> bool {
    let has_word = |words: &[&str]| call.text(0).split('_').any(|word| words.contains(&word));
    call.code.len() == 1
        || has_word(&["END", "POP", "BEGIN", "PUSH"])
        || !has_word(&["DECLARE", "DEFINE", "REGISTER"])
}
