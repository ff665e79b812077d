//! Writes the names in a node, and records what each refers to or loads.

use bstr::ByteSlice;
use itertools::Itertools;
use oxc_ast::AstKind;
use oxc_semantic::SymbolFlags;

use super::state::{Pending, Tokens};
use crate::prover::front::javascript::handling;
use crate::prover::front::javascript::linkage::DEFAULT;
use crate::prover::front::javascript::loaders::{self, Loading};
use crate::prover::front::javascript::syntax::Node;
use crate::prover::front::javascript::taken::Taken;
use crate::prover::front::javascript::tape::Tape;
use crate::prover::model::{
    Handling, Kind, Mention, Name, Namespace, Reference, SymbolId, Timing, TokenKind,
};
use crate::prover::words::is_word_byte;

/// What JSX calls unless a pragma or the compiler's options say otherwise.
pub const JSX_FACTORY: &str = "React";

/// The identifier that `a.b.c` starts with, and the names after it.
fn chain<'a>(node: Node<'a>) -> Option<(Node<'a>, Vec<String>)> {
    let last = match node.kind() {
        AstKind::IdentifierReference(name) => {
            return node.local().is_none().then(|| (node, vec![name.name.to_string()]));
        }
        AstKind::StaticMemberExpression(member) if !member.optional => member.property.name.as_str(),
        AstKind::TSQualifiedName(name) => name.right.name.as_str(),
        AstKind::JSXMemberExpression(member) => member.property.name.as_str(),
        _ => return None,
    };
    let (first, mut names) = chain(node.children().next()?)?;
    names.push(last.to_owned());
    Some((first, names))
}

fn namespace_of(name: Node) -> Namespace {
    match name.parent().kind() {
        AstKind::TSTypeReference(_) | AstKind::TSClassImplements(_) | AstKind::TSInterfaceHeritage(_) => {
            Namespace::Type
        }
        AstKind::TSImportEqualsDeclaration(_)
        | AstKind::TSExportAssignment(_)
        | AstKind::ExportSpecifier(_)
        | AstKind::ExportDefaultDeclaration(_) => Namespace::Any,
        _ => Namespace::Value,
    }
}

fn describe_local(flags: SymbolFlags, declaration: Node) -> (Kind, Namespace) {
    let kind = match declaration.kind() {
        AstKind::FormalParameter(_) | AstKind::FormalParameterRest(_) => Kind::Parameter,
        _ if flags.is_type_parameter() => Kind::TypeParameter,
        _ if flags.is_function() => Kind::Function,
        _ if flags.is_class() => Kind::Class,
        _ if flags.is_enum() => Kind::Enum,
        _ if flags.is_enum_member() => Kind::EnumConstant,
        _ if flags.is_type() && !flags.is_value() => Kind::Type,
        _ => Kind::Variable,
    };
    let namespace = match (flags.is_value(), flags.is_type()) {
        (true, false) => Namespace::Value,
        (false, true) => Namespace::Type,
        _ => Namespace::Any,
    };
    (kind, namespace)
}

impl Tokens {
    /// For the reference that is written next, and that `value` stands for.
    fn handling(&mut self, value: Node, timing: Timing) -> Handling {
        let handling = handling::of(value, &|callee| self.callees.get(&callee.id()).copied());
        if matches!(handling, Handling::Called | Handling::Decorates { .. }) {
            let index = self.tape.current().map_or(0, |item| item.references.len());
            self.callees.insert(value.with_wrappers().id(), index as u32);
        }
        if timing == Timing::Never { Handling::Inspected } else { handling }
    }

    fn local(&mut self, name: Node) -> Option<SymbolId> {
        let (symbol, scoping) =
            (name.local().filter(|_| self.own_name != Some(name.start()))?, name.scoping());
        let declare = || {
            let (kind, namespace) =
                describe_local(scoping.symbol_flags(symbol), name.at(scoping.symbol_declaration(symbol)));
            let scope = name.at(scoping.get_node_id(scoping.symbol_scope_id(symbol))).span();
            let offset = scoping.symbol_span(symbol).start as usize;
            self.tape.declare(Name::new(scoping.symbol_name(symbol), namespace), kind, offset, scope)
        };
        Some(*self.locals.entry(symbol).or_insert_with(declare))
    }

    /// Writes a name or a specifier, and returns whether the node is one.
    pub(super) fn name(&mut self, node: Node, timing: Timing) -> bool {
        let (span, parent) = (node.span(), node.parent());
        if let Some(Pending { mut references, call, .. }) = self.pending.take_if(|load| load.span == span) {
            if let (Some(call), [only]) = (call.map(|id| node.at(id)), references.as_mut_slice()) {
                let outer = call.with_wrappers().parent();
                match (only.rest(), outer.kind()) {
                    ([], _) => only.handling = self.handling(call, timing),
                    (_, AstKind::StaticMemberExpression(_)) => only.handling = self.handling(outer, timing),
                    _ => {}
                }
            }
            let others = references.split_off(references.len().min(1));
            references.into_iter().for_each(|first| self.tape.write_reference(first, span.clone()));
            others.into_iter().for_each(|other| self.tape.mention(other));
            return true;
        }
        // In these, one word names a member and a variable. Elsewhere the tree has a node for each.
        let is_also_a_member = match parent.kind() {
            AstKind::AssignmentTargetPropertyIdentifier(entry) => node.is(&entry.binding),
            AstKind::FormalParameter(parameter) => node.is(&parameter.pattern) && parameter.has_modifier(),
            _ => false,
        };
        let is_a_shorthand = match parent.kind() {
            // Written out, this one would set the prototype.
            _ if self.tape.text(span.clone()) == b"__proto__" => false,
            AstKind::ObjectProperty(entry) => entry.shorthand,
            AstKind::BindingProperty(entry) => entry.shorthand,
            AstKind::AssignmentTargetPropertyIdentifier(_) => true,
            _ => false,
        };
        if is_a_shorthand && span.start == parent.start() && self.tape.shorthands.last() != Some(&span.start)
        {
            self.tape.shorthands.push(span.start);
        }
        if is_also_a_member && node.children().next().is_none() {
            self.tape.write(TokenKind::Member, span.clone());
        }
        let nearest = |tape: &Tape, word: &str, namespace| {
            tape.local(word, namespace, span.start).map(TokenKind::Local)
        };
        self.mention_what_a_block_hides(node, timing);
        let kind = match (self.local(node), node.kind(), parent.kind()) {
            (Some(symbol), ..) => TokenKind::Local(symbol),
            (_, AstKind::LabelIdentifier(label), AstKind::LabeledStatement(_)) => {
                let name = Name::new(label.name.as_str(), Namespace::Label);
                TokenKind::Local(self.tape.declare(name, Kind::Label, span.start, parent.span()))
            }
            (_, AstKind::LabelIdentifier(label), _) => {
                nearest(&self.tape, &label.name, Namespace::Label).unwrap_or(TokenKind::Leaf)
            }
            (_, AstKind::IdentifierName(name), AstKind::TSTypePredicate(_)) => {
                nearest(&self.tape, &name.name, Namespace::Value).unwrap_or(TokenKind::Leaf)
            }
            (_, AstKind::IdentifierName(_) | AstKind::PrivateIdentifier(_), _)
            | (_, AstKind::JSXIdentifier(_), AstKind::JSXAttribute(_) | AstKind::JSXMemberExpression(_)) => {
                TokenKind::Member
            }
            (_, AstKind::BindingIdentifier(_), _) => TokenKind::Leaf,
            _ => return self.reference(node, timing),
        };
        self.tape.write(kind, span);
        true
    }

    /// In strict mode, which the text need not show, a function ends with the block that declares it.
    fn mention_what_a_block_hides(&mut self, name: Node, timing: Timing) {
        let (AstKind::IdentifierReference(own), Some(symbol)) = (name.kind(), name.local()) else { return };
        let function = name.at(name.scoping().symbol_declaration(symbol));
        let is_in_a_block = matches!(
            (function.kind(), function.parent().kind()),
            (AstKind::Function(_), AstKind::BlockStatement(_))
        );
        if is_in_a_block && !function.parent().span().contains(&name.start()) {
            let (path, offset, depth) = (vec![own.name.to_string()], name.start(), self.depth);
            self.tape.mention(Reference {
                path,
                offset,
                timing,
                depth,
                may_be_local: true,
                ..Reference::default()
            });
        }
    }

    fn reference(&mut self, node: Node, timing: Timing) -> bool {
        let (offset, depth) = (node.start(), self.depth);
        let reference =
            |mention, path| Reference { mention, path, offset, timing, depth, ..Reference::default() };
        if matches!(node.kind(), AstKind::ImportMeta(_)) {
            self.tape.write_reference(
                reference(Mention::OwnPlace, vec!["import".into(), "meta".into()]),
                node.span(),
            );
            return true;
        }
        let Some((first, path)) = chain(node) else { return false };
        let (is_write, handling) = (node.is_assigned(), self.handling(node, timing));
        self.tape.rebound.extend(path.first().filter(|_| is_write && first == node).cloned());
        // With its specifier written out, a `require` tells nothing of its place.
        let is_a_loader = handling == Handling::Called && loaders::loading(node.parent().kind()).is_some();
        let evaluated = handling::evaluated_by(node);
        let mention =
            if evaluated.is_some() || (is_a_loader && path.first().is_some_and(|first| first == "require")) {
                Mention::Implicit
            } else {
                Mention::Name
            };
        // The summary has the loads that a file makes itself, so only those in a function are calls.
        let handling = if is_a_loader && mention == Mention::Implicit && depth == 0 {
            Handling::Inspected
        } else {
            handling
        };
        let reference =
            Reference { namespace: namespace_of(node), is_write, handling, ..reference(mention, path) };
        let reference = Reference { may_be_listed: !is_write && handling::may_be_listed(node), ..reference };
        let named = |word: &[u8]| Reference {
            mention: Mention::Name,
            path: vec![word.to_str_lossy().into_owned()],
            handling: Handling::Kept,
            may_be_listed: true,
            ..reference.clone()
        };
        let code = evaluated.unwrap_or_default().as_bytes();
        let in_the_code =
            code.split(|byte| !is_word_byte(*byte) && *byte != b'$').filter(|word| !word.is_empty());
        let in_the_code = in_the_code.map(named).collect_vec();
        let metadata = (timing == Timing::Never && handling::is_metadata(node)).then(|| Reference {
            mention: Mention::Implicit,
            namespace: Namespace::Any,
            timing: self.class_timing,
            depth: self.class_depth,
            may_be_listed: false,
            ..reference.clone()
        });
        if self.tape.is_written(node.start()) {
            self.tape.mention(reference);
        } else {
            self.tape.write_reference(reference, node.span());
        }
        metadata.into_iter().chain(in_the_code).for_each(|unnamed| self.tape.mention(unnamed));
        true
    }

    /// The modules and files that a node loads, and the function that JSX calls.
    pub(super) fn mention_the_unnamed(&mut self, node: Node, timing: Timing) {
        let (offset, depth, handling) = (node.start(), self.depth, Handling::Inspected);
        let reference = |mention, path| Reference {
            mention,
            path,
            offset,
            timing,
            depth,
            handling,
            ..Reference::default()
        };
        let loading = loaders::loading(node.kind());
        match node.kind() {
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => {
                self.tape.mention(Reference {
                    namespace: Namespace::Value,
                    ..reference(Mention::Implicit, vec![JSX_FACTORY.into()])
                });
            }
            AstKind::ImportExpression(_) if loading.is_none() => {
                self.tape.mention(reference(Mention::OwnPlace, vec!["import".into()]));
            }
            _ => {}
        }
        for pattern in loaders::patterns(node.kind()) {
            self.tape
                .mention(Reference { may_be_listed: true, ..reference(Mention::Embedded, vec![pattern]) });
        }
        if let Some(path) = loaders::rewiring(node.kind()) {
            self.tape.mention(reference(Mention::Rewired, path));
        }
        let Some(Loading { mention, specifier, span, gives_the_module }) = loading else { return };
        let mut taken = match node.kind() {
            AstKind::TSImportType(import) => {
                import.qualifier.as_ref().map(Taken::from_qualifier).unwrap_or_default()
            }
            AstKind::ImportDeclaration(_) | AstKind::ExportFromDeclaration(_) => {
                Taken { names: imported_by(node), escapes: true, ..Taken::default() }
            }
            _ if gives_the_module => Taken::from_call(node, mention == Mention::Imported),
            _ => Taken::default(),
        };
        // Whoever is handed the promise, as a router or `lazy` is, usually takes the default.
        let is_handed_on = taken.escapes && matches!(node.kind(), AstKind::ImportExpression(_));
        if is_handed_on {
            taken.names.push(DEFAULT.to_owned());
            taken.may_be_listed |= !handling::is_returned(node);
        }
        let whole = (taken.escapes || taken.names.is_empty()).then(|| vec![specifier.to_owned()]);
        let paths = whole
            .into_iter()
            .chain(taken.names.into_iter().unique().map(|name| vec![specifier.to_owned(), name]));
        let handling = if gives_the_module { Handling::Kept } else { handling };
        let one = |path: Vec<String>| Reference {
            offset: span.start,
            handling,
            may_be_listed: match path.get(1) {
                // It stands for the whole where there is no default.
                Some(name) => is_handed_on && name == DEFAULT,
                None => taken.may_be_listed,
            },
            ..reference(mention, path)
        };
        let references = paths.map(one).collect();
        let is_required = mention == Mention::Required && gives_the_module;
        self.pending = Some(Pending { span, references, call: is_required.then(|| node.id()) });
    }
}

/// The names that an import takes where it is no import of the file, as within `declare module`.
fn imported_by(statement: Node) -> Vec<String> {
    let name = |specifier: Node| match specifier.kind() {
        AstKind::ImportSpecifier(named) => Some(named.imported.name().to_string()),
        AstKind::ExportSpecifier(named) => Some(named.local.name().to_string()),
        AstKind::ImportDefaultSpecifier(_) => Some(DEFAULT.to_owned()),
        _ => None,
    };
    statement.children().filter_map(name).collect()
}
