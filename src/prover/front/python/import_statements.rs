//! Outlines import statements, and the blocks and lists that only serve them.

use ruff_python_ast::NodeKind as Is;

use super::export_list::EXPORT_LIST;
use super::imports::{self, TYPE_CHECKING_FLAGS};
use super::layout;
use super::outliner::Outliner;
use super::shapes::{IMPORTS, annotation_of, dotted_text};
use super::syntax::Node;
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Form, Import, Item, ItemId, Kind, Role, Span, Token, TokenKind};

impl<'a> Outliner<'a> {
    pub fn is_import_like(&self, statement: Node<'a>) -> bool {
        let is_in_place = !imports::is_future(statement) || self.is_at_the_top();
        self.scopes.is_empty()
            && ((statement.is_any(&IMPORTS) && is_in_place)
                || self.type_checking_block(statement).is_some()
                || self.export_list.contains_key(&statement.start()))
    }

    fn is_at_the_top(&self) -> bool {
        self.writer.items.iter().all(|item| !item.role.is_code())
            && self.writer.imports.iter().all(|import| matches!(import.form, Form::Directive | Form::Comment))
    }

    /// The body of `if TYPE_CHECKING:`, if the flag was imported and the body only imports. Also the module
    /// that qualifies the flag, if one does.
    fn type_checking_block(&self, statement: Node<'a>) -> Option<(Node<'a>, String)> {
        let is_plain = statement.is(Is::StmtIf) && statement.child(Is::ElifElseClause).is_none();
        let (flag, block) = (dotted_text(statement.first().filter(|_| is_plain)?)?, statement.body()?);
        let (module, name) = flag.rsplit_once('.').unwrap_or(("", &flag));
        let binder = if module.is_empty() { name } else { module };
        let mut binders =
            self.writer.imports.iter().filter(|import| import.name == binder && !import.is_local).peekable();
        let is_the_flag = |import: &Import| {
            import.owner.is_none()
                && (import.is_scaffolding || import.source == "typing" && import.form == Form::Module)
        };
        let only_imports = TYPE_CHECKING_FLAGS.contains(&name)
            && block.children().all(|inner| inner.is_any(&IMPORTS) && !imports::is_future(inner))
            && !self.syntax.has_comment(statement.start()..layout::extent(block).start)
            && binders.peek().is_some()
            && binders.all(is_the_flag)
            && !self.writer.items.iter().any(|item| item.has_word(binder));
        only_imports.then(|| (block, module.to_owned()))
    }

    /// Writes a statement that [`Self::is_import_like`].
    pub fn import_like(&mut self, statement: Node<'a>) {
        self.in_header = false;
        if let Some(names) = self.export_list.remove(&statement.start()) {
            self.exports(statement, names);
        } else if let Some((block, module)) = self.type_checking_block(statement) {
            self.pass_over(statement.start()..layout::extent(block).start);
            (self.writer.imports.iter_mut())
                .filter(|import| import.form == Form::Module && import.name == module)
                .for_each(|import| import.is_scaffolding = true);
            let first = self.writer.imports.len();
            for entry in layout::entries(block) {
                match entry.statement {
                    Some(import) => self.import(import),
                    None if self.take_as_trimming(&entry.span) => {}
                    None => self.comment_item(&[entry]),
                }
            }
            self.writer.imports.iter_mut().skip(first).for_each(|import| import.is_type_only = true);
        } else {
            self.import(statement);
        }
    }

    fn exports(&mut self, statement: Node<'a>, names: Vec<String>) {
        let is_built_in = |hint: &Node| matches!(hint.bytes(), b"list[str]" | b"tuple[str, ...]");
        // Any other annotation uses names, which must go on meaning the same.
        if let Some(hint) = annotation_of(statement).filter(|hint| !is_built_in(hint)) {
            self.pass_over(statement.start()..hint.start());
            let (role, kind) = (Role::Definition, Kind::Declaration);
            self.writer.begin(Item { role, kind, span: hint.span(), is_pinned: true, ..Item::default() });
            self.node(hint);
            self.writer.end();
        }
        let blank = Import { span: statement.span(), is_certain: true, ..Import::default() };
        let entries = names.into_iter().map(|name| Import { form: Form::Export, name, ..blank.clone() });
        let list = Import { form: Form::ExportList, source: EXPORT_LIST.to_owned(), ..blank.clone() };
        self.add_imports(statement, entries.chain([list]).collect());
    }

    pub fn import(&mut self, statement: Node<'a>) {
        let imports = imports::read(statement);
        self.has_lazy_annotations |= imports.iter().any(imports::defers_annotations);
        let needs_the_top_level =
            |import: &Import| import.form == Form::Glob || !import.conditions.is_empty();
        if !self.scopes.is_empty() && imports.iter().any(needs_the_top_level) {
            self.writer.fault(statement.start(), PythonFact::MisplacedImport);
        }
        self.add_imports(statement, imports);
    }

    /// The open item, and how many tokens it has so far, apart from the strings and semicolons that a formatter changes.
    fn place(&self) -> Option<(ItemId, usize)> {
        let (item, _) = self.writer.position()?;
        let counts = |token: &&Token| token.kind != TokenKind::Text && self.writer.text(token.span()) != b";";
        Some((item, self.writer.items[item].tokens.iter().filter(counts).count()))
    }

    fn add_imports(&mut self, statement: Node<'a>, mut imports: Vec<Import>) {
        let comments = self.syntax.comments(statement.span());
        imports.extend(comments.map(|comment| trimming(self.syntax.text(comment), statement.span())));
        self.pass_over(statement.span());
        let (owner, is_local) = (self.place(), !self.scopes.is_empty());
        for import in imports {
            // A function can import on behalf of the module, or of a function around it.
            let is_global = self.scopes.last().is_some_and(|scope| scope.globals.contains(&*import.name));
            if is_global || self.scopes.last().is_some_and(|scope| scope.nonlocals.contains(&*import.name)) {
                self.writer.leaf(statement.span());
            }
            self.writer.rebound.extend(is_global.then(|| import.name.clone()));
            let (is_certain, is_scaffolding) =
                (is_local || owner.is_none(), import.is_scaffolding && owner.is_none());
            self.writer.imports.push(Import { owner, is_local, is_certain, is_scaffolding, ..import });
        }
    }

    /// A comment on an import's line belongs to the import.
    pub fn take_as_trimming(&mut self, comment: &Span) -> bool {
        let is_on_its_line = |last: &&Import| {
            let gap = self.syntax.source.get(last.span.end..comment.start);
            gap.is_some_and(|gap| gap.iter().all(|byte| b" \t".contains(byte)))
        };
        let Some(last) = self.writer.imports.last().filter(is_on_its_line) else { return false };
        let own = trimming(self.syntax.text(comment.clone()), last.span.clone());
        let import = Import { owner: last.owner, is_local: last.is_local, ..own };
        self.writer.imports.push(import);
        self.writer.skip(comment.clone());
        true
    }
}

fn trimming(comment: &[u8], statement: Span) -> Import {
    Import {
        form: Form::Comment,
        source: comment.trim_ascii_end().escape_ascii().to_string(),
        span: statement,
        is_certain: true,
        ..Import::default()
    }
}
