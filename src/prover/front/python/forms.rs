//! Python's special forms of move: a function that joins its receiver's class, and an extracted
//! block. Each is written so that both sides have equal tokens exactly when it was done right.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::classify;
use super::extraction::{self, Extraction};
use super::grammar::{GRAMMAR, dotted, field, has_comment, kind, parts, undecorated, without_brackets};
use super::outliner::{self, Outliner};
use crate::prover::front::syntax::Node;
use crate::prover::model::{File, Item, ItemId, ItemRef, Kind, Name, Reference, Role, Span, Timing};
use crate::prover::paths::TreePath;
use crate::prover::resolve::Changed;
use crate::prover::words::qualified_words;

/// A file, and the index of an item in it.
type Place = (TreePath, ItemId);

/// `def f(self: T)` became a method of `T`.
#[derive(Clone)]
struct Lowering {
    /// Where the definition ends, in the file that has it.
    definition_end: Option<usize>,
    /// After the commit only: the method, its class, and the class's name.
    method: Option<(Place, Place, String)>,
}

/// How to outline one file.
#[derive(Default)]
pub struct Forms {
    lowered: BTreeMap<String, Lowering>,
    /// Statements that stand for a call of the named function: a block before, a call after.
    pub sites: Vec<(String, Span)>,
    pub is_before: bool,
    /// Where each extracted function's definition ends, and the part of it that was the block.
    pub functions: Vec<(usize, Span)>,
}

pub fn apply(before: &Changed, after: &Changed) -> Vec<String> {
    let (lowerings, extractions) = (find_lowerings(before, after), extraction::find(before, after));
    for (changed, is_before) in [(before, true), (after, false)] {
        for file in changed.files {
            let forms = Forms::for_file(file, is_before, &lowerings, &extractions);
            let is_affected =
                !(forms.lowered.is_empty() && forms.sites.is_empty() && forms.functions.is_empty());
            if is_affected && let Ok(outline) = outliner::outline(&file.source, &forms) {
                changed.side.adopt(File {
                    path: Arc::clone(&file.path),
                    profile: file.profile,
                    outline: Arc::new(outline),
                });
            }
        }
    }
    let lowered = lowerings.iter().map(|(_, method)| {
        format!(
            "calls of `{}` now go by their receiver's type, which only an annotation vouches for",
            method.full_name()
        )
    });
    lowered
        .chain(extractions.iter().map(|found| {
            format!("`{}` is a block extracted into a function; its signature is new", found.name)
        }))
        .collect()
}

fn find_lowerings(before: &Changed, after: &Changed) -> Vec<(ItemRef, ItemRef)> {
    let named = |files: &[Rc<File>], name: &str| -> Vec<ItemRef> {
        files.iter().flat_map(|file| file.items_named(name).map(|id| file.item(id))).collect()
    };
    let takes_self = |item: &ItemRef| {
        let texts: Vec<&[u8]> = item
            .tokens
            .iter()
            .map(|token| item.file.text(token.span()))
            .filter(|text| !text.is_empty())
            .collect();
        texts.windows(5).any(|texts| matches!(texts, [b"def", _, b"(", b"self", b":"]))
    };
    let functions =
        before.files.iter().flat_map(File::all_items).filter(|item| item.role == Role::Standalone);
    let lowered = |function: ItemRef| {
        let name = function.binds.first().filter(|_| takes_self(&function))?;
        match (named(before.files, name).as_slice(), named(after.files, name).as_slice()) {
            ([_], [method]) if method.kind == Kind::Method => Some((function.clone(), method.clone())),
            _ => None,
        }
    };
    functions.filter_map(lowered).collect()
}

impl Forms {
    fn for_file(
        file: &File,
        is_before: bool,
        lowerings: &[(ItemRef, ItemRef)],
        extractions: &[Extraction],
    ) -> Self {
        let mut forms = Self { is_before, ..Self::default() };
        for (function, method) in lowerings {
            let (definition, Some(class), Some(name)) =
                (if is_before { function } else { method }, method.container(), method.binds.first())
            else {
                continue;
            };
            let place = |item: &ItemRef| (Arc::clone(&item.file.path), item.id);
            let lowering = Lowering {
                definition_end: (definition.file.path == file.path).then_some(definition.span.end),
                method: (!is_before).then(|| (place(method), place(&class), class.word().to_owned())),
            };
            forms.lowered.insert(name.word.clone(), lowering);
        }
        for found in extractions {
            if found.caller_path == file.path {
                forms.sites.push((
                    found.name.clone(),
                    if is_before { found.block.clone() } else { found.call.clone() },
                ));
            }
            if !is_before && found.function.file.path == file.path {
                forms.functions.push((found.function.span.end, found.body.clone()));
            }
        }
        forms
    }

    fn lowering_of(&self, function: Node) -> Option<&Lowering> {
        let lowering = self.lowered.get(&*function.field(field::name)?.text())?;
        lowering.definition_end.filter(|end| *end == function.end()).and(Some(lowering))
    }

    pub fn adjust(&self, item: Item, statement: Node) -> Item {
        // Any decorator could tell a method from a function.
        let is_plain = statement.is(kind::function_definition) && classify::ignores_its_class(statement);
        match self.lowering_of(undecorated(statement)) {
            Some(Lowering { method: Some(_), .. }) if is_plain => Item { role: Role::Standalone, ..item },
            _ if self.functions.iter().any(|(end, _)| *end == statement.end()) => {
                extracted_item(item.binds, item.span)
            }
            _ => item,
        }
    }
}

fn extracted_item(binds: Vec<Name>, span: Span) -> Item {
    Item { role: Role::Definition, kind: Kind::ExtractedBlock, binds, span, ..Item::default() }
}

impl<'a> Outliner<'a> {
    /// Writes `self` bare, and its type as a reference: the annotation before, the class after.
    pub fn lowered_parameters(&mut self, function: Node<'a>, parameters: Node<'a>) -> bool {
        let forms = self.forms;
        let Some((lowering, first)) = forms.lowering_of(function).zip(parts(parameters).next()) else {
            return false;
        };
        let annotation = first.field(field::annotation).filter(|_| first.is(kind::typed_parameter));
        let receiver = if annotation.is_some() { parts(first).next().unwrap_or(first) } else { first };
        let written = annotation.map(|annotation| annotation.text().trim_matches(['"', '\'']).to_owned());
        let (path, fixed) = match (&lowering.method, written) {
            (None, Some(written)) => match qualified_words(written.as_bytes(), 0..written.len(), ".").pop() {
                Some((span, path)) if span.len() == written.len() => (path, None),
                _ => return false,
            },
            (Some((_, class, name)), written)
                if written.as_ref().is_none_or(|written| {
                    written == name && (self.has_lazy_annotations || first.text().ends_with(['"', '\'']))
                }) =>
            {
                (vec![name.clone()], Some(class.clone()))
            }
            _ => return false,
        };
        if !receiver.is(kind::identifier) || has_comment(first) {
            return false;
        }
        self.writer.mention(Reference {
            path,
            offset: first.start(),
            timing: Timing::Never,
            fixed,
            ..Reference::default()
        });
        self.writer.mark("receiver");
        for child in parameters.children() {
            if child == first {
                self.writer.leaf(receiver.span());
                self.writer.skip(first.span());
            } else {
                self.argument(child);
            }
        }
        true
    }

    fn argument(&mut self, node: Node<'a>) {
        if node.is_named() && !node.is(kind::comment) {
            self.wrapped("argument", |this| this.node(node));
        } else if matches!(node.kind(), "(" | ")" | ",") {
            self.omit(node);
        } else {
            self.node(node);
        }
    }

    /// Writes `T.f(receiver, rest)` and `receiver.f(rest)` alike.
    pub fn lowered_call(&mut self, call: Node<'a>) -> bool {
        let forms = self.forms;
        let (Some(callee), Some(arguments)) = (
            call.field(field::function),
            call.field(field::arguments).filter(|list| list.is(kind::argument_list)),
        ) else {
            return false;
        };
        let name = callee.field(field::attribute).unwrap_or(callee).text();
        let Some(lowering) = forms.lowered.get(&*name).filter(|_| !has_comment(callee)) else { return false };
        let (receiver, target) = match &lowering.method {
            Some((method, ..)) => {
                let target = Reference {
                    path: vec![name.to_string()],
                    offset: callee.start(),
                    timing: self.timing,
                    fixed: Some(method.clone()),
                    ..Reference::default()
                };
                (callee.field(field::object), Some(target))
            }
            None => {
                let first = parts(arguments).next().filter(|first| {
                    !matches!(
                        first.kind(),
                        kind::keyword_argument | kind::list_splat | kind::dictionary_splat
                    )
                });
                (first, dotted(callee).and_then(|names| self.reference_for(callee, &names)))
            }
        };
        let Some((receiver, target)) = receiver.zip(target).filter(|(receiver, _)| !has_comment(*receiver))
        else {
            return false;
        };
        let has_comment_before =
            arguments.children().any(|child| child.is(kind::comment) && child.start() < receiver.start());
        if has_comment_before {
            return false;
        }
        self.before_token(call);
        self.wrapped("lowered call", |this| {
            let bare = without_brackets(receiver);
            this.writer.skip(call.start()..bare.start());
            this.wrapped("argument", |this| this.node(bare));
            this.writer.skip(bare.end()..receiver.end().max(callee.end()));
            this.writer.mention(target);
            arguments.children().filter(|child| *child != receiver).for_each(|child| this.argument(child));
        });
        true
    }

    /// If an extracted block or its call starts `statements`, writes a reference to the function
    /// in their place, and returns how many they are.
    pub fn extraction_site(&mut self, statements: &[Node<'a>]) -> Option<usize> {
        let (forms, first) = (self.forms, statements.first()?);
        let (name, span) = forms
            .sites
            .iter()
            .find(|(_, span)| span.start == first.start())
            .filter(|_| !self.is_in_extracted_block)?;
        let nodes: Vec<Node> = statements.iter().copied().take_while(|node| node.end() <= span.end).collect();
        nodes.last().filter(|last| last.end() == span.end)?;
        let callee =
            first.descendants().find(|node| node.is(kind::call)).and_then(|call| call.field(field::function));
        let reference = match callee.filter(|_| !forms.is_before) {
            Some(callee) => self.reference_for(callee, &dotted(callee)?)?,
            None => Reference { path: vec![name.clone()], offset: span.start, ..Reference::default() },
        };
        self.writer.mark("extraction");
        self.writer.reference(reference, span.clone());
        if forms.is_before {
            self.extracted.push((name.clone(), nodes.clone(), self.scopes.clone()));
        }
        Some(nodes.len())
    }

    /// Writes only the part of an extracted function that was the block.
    pub fn extracted_function(&mut self, function: Node<'a>) -> bool {
        let forms = self.forms;
        let found = forms.functions.iter().find(|(end, _)| *end == function.end() && self.scopes.is_empty());
        let Some((_, body)) = found else { return false };
        let nodes: Vec<Node> =
            extraction::body_of(function).into_iter().filter(|node| body.contains(&node.start())).collect();
        self.writer.skip(function.start()..body.start);
        self.timing = Timing::Call;
        self.within(super::scopes::Scope::of_function(function), |this| this.statements(&nodes));
        self.timing = Timing::Load;
        self.writer.skip(body.end..function.end());
        true
    }

    pub fn write_extracted_blocks(&mut self) {
        self.is_in_extracted_block = true;
        for (name, nodes, scopes) in std::mem::take(&mut self.extracted) {
            let Some((first, last)) = nodes.first().zip(nodes.last()) else { continue };
            let resume_at = self.writer.seek(first.start());
            self.writer.begin(extracted_item(vec![name.into()], first.start()..last.end()));
            (self.scopes, self.timing) = (scopes, Timing::Call);
            self.statements(&nodes);
            self.writer.end();
            self.writer.seek(resume_at);
        }
    }
}

/// Runs `work` on a file's syntax tree.
pub fn with_syntax<T>(file: &File, work: impl FnOnce(Node) -> Option<T>) -> Option<T> {
    work(GRAMMAR.parse(&file.source).ok()?.root())
}
