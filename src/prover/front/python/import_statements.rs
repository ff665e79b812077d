//! Outlines import statements, and the blocks and lists that only serve them.

use super::grammar::{dotted_text, field, is_import, kind, parts};
use super::imports::{self, TYPE_CHECKING_FLAGS};
use super::layout;
use super::outliner::Outliner;
use crate::prover::front::syntax::Node;
use crate::prover::model::{Form, Import, Span};

impl<'a> Outliner<'a> {
    pub fn is_import_like(&self, statement: Node) -> bool {
        let is_well_formed = || !layout::is_malformed(&self.writer.source, statement);
        let is_in_place = !statement.is(kind::future_import_statement) || self.is_at_the_top();
        self.scopes.is_empty()
            && ((is_import(statement) && is_in_place)
                || self.type_checking_block(statement).is_some()
                || self.export_list(statement).is_some())
            && is_well_formed()
    }

    pub fn is_at_the_top(&self) -> bool {
        self.writer.items.iter().all(|item| !item.role.is_code())
            && self.writer.imports.iter().all(|import| {
                matches!(import.form, Form::Directive | Form::Comment | Form::Attribute | Form::ExportList)
            })
    }

    /// The body of `if TYPE_CHECKING:`, if the flag was imported and the body only imports.
    pub fn type_checking_block(&self, statement: Node<'a>) -> Option<Node<'a>> {
        let condition = statement
            .field(field::condition)
            .filter(|_| statement.is(kind::if_statement) && statement.field(field::alternative).is_none())?;
        let flag = dotted_text(condition)?;
        let (module, name) = flag.rsplit_once('.').unwrap_or(("", &flag));
        let binder = if module.is_empty() { name } else { module };
        let mut binders =
            self.writer.imports.iter().filter(|import| import.name == binder && !import.is_local).peekable();
        let is_the_flag = |import: &Import| {
            import.owner.is_none()
                && (import.is_scaffolding || import.source == "typing" && import.form == Form::Module)
        };
        let is_bound = binders.peek().is_some()
            && binders.all(is_the_flag)
            && !self.writer.items.iter().any(|item| item.binds.iter().any(|bound| bound == binder));
        statement
            .field(field::consequence)
            .filter(|block| is_bound && TYPE_CHECKING_FLAGS.contains(&name) && parts(*block).all(is_import))
    }

    /// `__all__` is an export list only if nothing else in the file touches it.
    pub fn export_list(&self, statement: Node) -> Option<Vec<Import>> {
        imports::read_exports(statement).filter(|_| {
            statement.parent().is_some_and(|module| {
                module.descendants().filter(|node| node.bytes() == b"__all__" && node.is_leaf()).count() == 1
            })
        })
    }

    pub fn try_imports(&mut self, statement: Node<'a>) -> bool {
        if !self.is_import_like(statement) {
            return false;
        }
        self.in_header = false;
        if let Some(exports) = self.export_list(statement) {
            self.add_imports(statement, exports);
        } else if let Some(block) = self.type_checking_block(statement) {
            let colon = statement.children().find(|child| child.is(":")).unwrap_or(statement);
            self.writer.skip(statement.start()..colon.end());
            let module = statement
                .field(field::condition)
                .and_then(|flag| flag.field(field::object))
                .map(Node::text)
                .unwrap_or_default();
            self.writer
                .imports
                .iter_mut()
                .filter(|import| import.form == Form::Module && import.name == module)
                .for_each(|import| import.is_scaffolding = true);
            let first = self.writer.imports.len();
            let comments =
                statement.children().filter(|child| child.is(kind::comment) && child.start() < block.start());
            self.block_of_imports(
                &comments.chain(block.children().filter(|child| child.is_named())).collect::<Vec<_>>(),
            );
            self.writer.imports.iter_mut().skip(first).for_each(|import| import.is_type_only = true);
        } else {
            self.import(statement);
        }
        true
    }

    pub fn block_of_imports(&mut self, nodes: &[Node<'a>]) {
        for node in nodes {
            if is_import(*node) {
                self.import(*node);
            } else if !self.take_as_trimming(*node) {
                self.comment_item(&[*node]);
            }
        }
    }

    pub fn import(&mut self, statement: Node<'a>) {
        let imports = imports::read(statement);
        self.has_lazy_annotations |= imports
            .iter()
            .any(|import| import.form == Form::Directive && import.source.ends_with(" annotations"));
        self.add_imports(statement, imports);
    }

    pub fn add_imports(&mut self, statement: Node<'a>, mut imports: Vec<Import>) {
        let comments = statement.descendants().filter(|node| node.is(kind::comment));
        imports.extend(comments.map(|comment| trimming(comment, statement.span())));
        self.writer.skip(statement.span());
        let (owner, is_local) = (self.writer.position(), !self.scopes.is_empty());
        for import in imports {
            // A function can import on the module's behalf.
            if self.scopes.last().is_some_and(|scope| scope.globals.contains(&import.name)) {
                self.writer.leaf(statement.span());
                self.writer.rebound.push(import.name.clone());
            }
            let is_certain = is_local || owner.is_none();
            self.writer.imports.push(Import {
                owner,
                is_local,
                is_certain,
                is_scaffolding: import.is_scaffolding && owner.is_none(),
                ..import
            });
        }
    }

    /// A comment on an import's line belongs to the import.
    pub fn take_as_trimming(&mut self, node: Node) -> bool {
        let is_on_its_line = |last: &&Import| {
            self.writer
                .source
                .get(last.span.end..node.start())
                .is_some_and(|gap| gap.iter().all(|byte| b" \t".contains(byte)))
        };
        let Some(last) = self.writer.imports.last().filter(|_| node.is(kind::comment)).filter(is_on_its_line)
        else {
            return false;
        };
        let import =
            Import { owner: last.owner, is_local: last.is_local, ..trimming(node, last.span.clone()) };
        self.writer.imports.push(import);
        self.writer.skip(node.span());
        true
    }
}

fn trimming(comment: Node, statement: Span) -> Import {
    Import {
        form: Form::Comment,
        source: comment.bytes().trim_ascii_end().escape_ascii().to_string(),
        span: statement,
        is_certain: true,
        ..Import::default()
    }
}
