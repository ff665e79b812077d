//! Records `use`, `mod` and inner attributes as imports, in place of their tokens.

use ra_ap_parser::SyntaxKind as K;

use super::outliner::Outliner;
use super::units::Unit;
use super::visibility::exposure;
use crate::prover::front::rust::attributes::Attribute;
use crate::prover::front::rust::lexer::{Token, spelled};
use crate::prover::front::rust::syntax::Node;
use crate::prover::front::rust::use_trees::{self, Used};
use crate::prover::model::facts::RustFact;
use crate::prover::model::{Fact, Form, Import, Span};

impl Outliner<'_> {
    /// The glued tokens of each attribute that stands directly in `node`.
    pub fn attributes<'n>(&self, node: Node<'n>) -> Vec<Vec<Token<'n>>>
    where
        Self: 'n,
    {
        node.children()
            .filter(|child| child.is(K::ATTR))
            .map(|child| self.lexed.glued(child.tokens()))
            .collect()
    }

    /// What a `use` declaration names. In a module inside an item, `super` leads to the item's own.
    pub fn used<'n>(&self, declaration: Node<'n>) -> Vec<Used<'n>>
    where
        Self: 'n,
    {
        let tree = declaration.child(K::USE_TREE).map_or(0, Node::start);
        let tokens = declaration.tokens();
        let tokens = tokens.get(tokens.partition_point(|token| token.start < tree)..).unwrap_or_default();
        let mut all = use_trees::read(&self.lexed.glued(tokens));
        all.iter_mut().for_each(|used| self.leave_inner_modules(&mut used.path));
        all
    }

    /// An import with what the attributes of its statement say, and those of them that say nothing about it.
    fn blank(&self, node: Node) -> (Import, Vec<Import>) {
        let (mut conditions, mut trimmings) = (Vec::new(), Vec::new());
        let is_of_the_call = |fact: &&Fact| !matches!(fact, Fact::Rust(RustFact::AmongMacroItems { .. }));
        conditions.extend(self.wrappers.iter().filter(is_of_the_call).cloned());
        for tokens in self.attributes(node) {
            if !Attribute(&tokens).is_trimming() {
                conditions.extend(Attribute(&tokens).conditions().into_iter().map(Fact::from));
            } else if Attribute(&tokens).find("path").is_none() {
                trimmings.push(Import {
                    form: Form::Attribute,
                    source: spelled(&tokens),
                    ..Import::default()
                });
            }
        }
        let module = self.module.clone();
        (
            Import { module, conditions, exposure: exposure(node), is_hoisted: true, ..Import::default() },
            trimmings,
        )
    }

    pub fn use_declaration(&mut self, unit: &Unit) {
        let (blank, trimmings) = self.blank(unit.node);
        let import = |used: Used| Import {
            form: if used.name.is_some() { Form::Named } else { Form::Glob },
            name: used.name.unwrap_or_default().to_owned(),
            source: used.path.join("::"),
            // Whether it is a trait shows only once it is resolved. This lets it go along with moved code.
            is_ambient: used.name.is_none()
                || used.path.last().is_some_and(|last| last.starts_with(char::is_uppercase)),
            ..blank.clone()
        };
        let imports = self.used(unit.node).into_iter().map(import).chain(trimmings).collect();
        self.statement(unit, imports);
    }

    pub fn directive(&mut self, unit: &Unit) {
        let tokens = self.lexed.glued(unit.node.tokens());
        let directive = Import {
            form: Form::Directive,
            source: spelled(&tokens),
            module: self.module.clone(),
            conditions: Attribute(&tokens).directives().into_iter().map(Fact::from).collect(),
            is_ambient: true,
            ..Import::default()
        };
        self.statement(unit, vec![directive]);
    }

    /// Of an inline module, this writes up to the opening brace.
    pub fn module_declaration(&mut self, unit: &Unit, body: Option<Node>) {
        let (blank, mut imports) = self.blank(unit.node);
        let path = |tokens: &Vec<Token>| Attribute(tokens).find("path")?.arguments.first()?.unquoted();
        imports.push(Import {
            form: Form::Declaration,
            name: unit.node.name().unwrap_or_default().to_owned(),
            source: self.attributes(unit.node).iter().find_map(path).unwrap_or_default(),
            is_inline: body.is_some(),
            ..blank
        });
        match body.map(|body| body.start() + 1) {
            Some(end) => self.record(unit.span.start..end, unit.code.start..end, imports),
            None => self.statement(unit, imports),
        }
    }

    /// The comments before a statement without attributes stay where they are, whatever becomes of it.
    fn statement(&mut self, unit: &Unit, imports: Vec<Import>) {
        let stands_apart = unit.node.child(K::ATTR).is_none() && self.writer.position().is_none();
        if stands_apart {
            self.comment_item(unit.code.start, self.is_at_the_top());
        }
        let start = if stands_apart { unit.code.start } else { unit.span.start };
        self.record(start..unit.span.end, unit.code.clone(), imports);
    }

    fn record(&mut self, with_comments: Span, statement: Span, mut imports: Vec<Import>) {
        self.skip(with_comments.clone());
        imports.extend(self.take_comments(with_comments.end).iter().map(|comment| Import {
            form: Form::Comment,
            source: self.writer.text(comment.clone()).trim_ascii_end().escape_ascii().to_string(),
            ..Import::default()
        }));
        let owner = self.writer.position();
        let placed = |import| Import {
            span: statement.clone(),
            owner,
            is_local: owner.is_some(),
            is_certain: true,
            ..import
        };
        self.writer.imports.extend(imports.into_iter().map(placed));
    }
}
