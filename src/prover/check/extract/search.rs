//! Finds the pairs of items that differ only by extractions.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::helper::Helper;
use super::ledger::{Entry, Explained, Ledger, Miss, Subject};
use super::matching::align;
use super::prose::check_comments;
use super::rules::Rules;
use super::sites::{Call, Form, Obstacle, Sites, require};
use super::tree::{Node, Tree, excerpt, squeezed};
use super::types::Types;
use crate::prover::check::checker::Checker;
use crate::prover::check::files::line_ends_differ;
use crate::prover::check::world::World;
use crate::prover::findings::Side;
use crate::prover::kinds::RefactoringKind;
use crate::prover::model::{Construct, ItemRef, Kind, Reference, Role, Span, TokenKind};
use crate::prover::resolve::Spellers;
use crate::prover::words::has_word;

/// Each is sought in each edited item, and a commit with more new definitions than this is no extraction.
const MOST_HELPERS: usize = 200;

/// An obstacle, with the name that it is about, the helper if that is one, and the place on each side.
type Refusal<'t> = (String, Option<Helper<'t>>, [Option<Node<'t>>; 2], Obstacle);

/// Whether the item has the word outside its comments and strings.
pub fn spells(item: &ItemRef, word: &[u8]) -> bool {
    let word = String::from_utf8_lossy(word);
    let code =
        item.tokens.iter().filter(|token| !matches!(token.kind, TokenKind::Prose(_) | TokenKind::Text));
    has_word(item.bytes(), word.trim_start_matches('#'))
        && code
            .map(|token| item.file.text(token.span()))
            .any(|text| text == word.as_bytes() || has_word(text, &word))
}

fn count_locals(item: &ItemRef) -> usize {
    item.tokens
        .iter()
        .map(|token| token.kind)
        .filter(|kind| matches!(kind, TokenKind::Local(_)))
        .unique()
        .count()
}

impl<'a> Checker<'a> {
    pub(super) fn world(&self, side: Side) -> &World<'a> {
        if side == Side::Before { &self.before } else { &self.after }
    }

    pub(super) fn search_for_extractions(&self) -> Ledger {
        let is_accepted = self.kinds.has(RefactoringKind::Extract);
        let is_wanted =
            |item: &ItemRef| item.file.profile.extraction.is_some_and(|facts| is_accepted || facts.is_a_move);
        let pairs = self.before.items().filter(is_wanted).filter_map(|before| {
            let after =
                self.map.items.after(&before).filter(|after| after.bytes() != before.bytes())?.clone();
            Some([before, after])
        });
        let (pairs, mut ledger) = (pairs.collect_vec(), Ledger::default());
        for side in [Side::After, Side::Before].into_iter().take(if is_accepted { 2 } else { 1 }) {
            let is_alone = |item: &ItemRef| match side {
                Side::Before => self.map.items.after(item).is_none(),
                Side::After => self.map.items.before(item).is_none(),
            };
            let may_be_a_helper = |item: &ItemRef| {
                !pairs.is_empty()
                    && item.binds.len() == 1
                    && item.role != Role::Prototype
                    && item.kind != Kind::Constructor
                    && item.file.inside(item.id).next().is_none()
                    && is_alone(item)
            };
            let items = self.world(side).items().filter(may_be_a_helper).take(MOST_HELPERS);
            let trees = items.filter_map(|item| Tree::of(&item)).collect_vec();
            let helpers = trees.iter().filter_map(Helper::of).collect_vec();
            for items in &pairs {
                if ledger.of(&items[0]).is_none() {
                    self.examine(items, side, &helpers, &mut ledger);
                }
            }
        }
        let is_beyond_moves = |own: &Explained| {
            own.entries
                .iter()
                .any(|entry| !ledger.is_a_move(entry) && (!is_accepted || entry.has_a_docstring))
        };
        let refused = ledger.explained.iter().map(is_beyond_moves).collect_vec();
        let mut refused = refused.into_iter();
        ledger.explained.retain(|_| refused.next() == Some(false));
        ledger.misses.retain(|miss| {
            is_accepted
                || miss
                    .subject
                    .as_ref()
                    .is_some_and(|own| !own.item.is_variable && own.item.kind != Kind::Constant)
        });
        ledger
    }

    fn examine(&self, items: &[ItemRef; 2], side: Side, helpers: &[Helper], ledger: &mut Ledger) {
        let [before, after] = items;
        let (folded, flat) = if side == Side::After { (after, before) } else { (before, after) };
        let may_have_more = self.kinds.has(RefactoringKind::Extract)
            && (count_locals(folded) > count_locals(flat) || folded.kind == Kind::Class);
        if !may_have_more && !helpers.iter().any(|helper| spells(folded, helper.word)) {
            return;
        }
        let Some((folded, flat)) = Tree::of(folded).zip(Tree::of(flat)) else { return };
        let members = folded
            .root()
            .descendants()
            .filter(|node| node.is(Construct::Method))
            .filter_map(Helper::of_member);
        let members = members.filter(|member| !spells(&flat.item, member.word)).collect_vec();
        // Any other use of its name, in the caller or in a helper, would be in the flat item too.
        let named = helpers.iter().copied().filter(|helper| !spells(&flat.item, helper.word));
        let helpers = named.chain(members.iter().copied()).collect_vec();
        let lookup = &|user: &ItemRef, used: &Reference| {
            self.world(side).resolver(user.file.profile).reference(user, used)
        };
        let types = folded.facts.typing.as_ref().map(|typing| Types { lookup, typing });
        let (sites, is_whole) = match align(lookup, &helpers, [folded.root(), flat.root()]) {
            Ok(sites) => (sites, true),
            Err(calls) => (Sites { calls, ..Sites::default() }, false),
        };
        let may_be_hidden = &|class: &ItemRef, word: &str| self.may_be_hidden(side, class, word);
        let is_declared_once = &|user: &ItemRef, word: &str| self.is_declared_once(side, user, word);
        let is_reassigned = &|user: &ItemRef, word: &str| self.is_reassigned(side, user, word);
        let thrown_by = &|item: &ItemRef, span: Span| {
            let (world, spellers) = (self.world(side), Spellers::new(self.world(side).side));
            world.resolver(item.file.profile).renaming(&spellers).thrown_by(item, span)
        };
        let rules =
            Rules { lookup, types, sites: &sites, may_be_hidden, is_declared_once, is_reassigned, thrown_by };
        if let Err((name, helper, [own, other], obstacle)) =
            self.judge_sites(&rules).map_err(|refusal| *refusal)
        {
            let verb = if side == Side::After { "extracted" } else { "inlined" };
            let place = if side == Side::After { own } else { other };
            return ledger.misses.push(Miss {
                items: items.clone(),
                subject: helper.map(|helper| subject(side, helper)),
                offset: place
                    .map(|node| node.span().start)
                    .filter(|at| after.span.contains(at))
                    .unwrap_or(after.span.start),
                reason: format!("`{name}` looks {verb}, but {obstacle}"),
            });
        }
        let is_called = |member: &Helper| sites.helpers().contains(member);
        let has_sites = sites.helpers().next().is_some() || !sites.variables.is_empty();
        let has_the_same_line_ends = sites
            .helpers()
            .map(Helper::item)
            .chain([&folded.item])
            .all(|own| !line_ends_differ(own.bytes(), flat.item.bytes()));
        if is_whole
            && has_sites
            && has_the_same_line_ends
            && members.iter().all(is_called)
            && check_comments(&sites, [&folded, &flat])
            && let Some(references) = paired_references(&sites, [&folded, &flat])
        {
            let entries = self.entries(side, &sites);
            let unbuilt = rules.check_build(side).err();
            ledger.explained.push(Explained { items: items.clone(), side, entries, references, unbuilt });
        }
    }

    fn judge_sites<'t>(&self, rules: &Rules<'_, 't>) -> Result<(), Box<Refusal<'t>>> {
        for call in &rules.sites.calls {
            let places = [Some(call.node), call.block.first().copied()];
            let outcome = rules.check_call(call).and_then(|()| check_imports(call));
            outcome.map_err(|why| (call.helper.name(), Some(call.helper), places, why))?;
        }
        for (helper, own) in &rules.sites.constants {
            let places = own.uses.first().map_or([None; 2], |(place, flat)| [Some(*place), Some(*flat)]);
            rules.check_literal(own).map_err(|why| (helper.name(), Some(*helper), places, why))?;
        }
        for own in &rules.sites.variables {
            let places = [Some(own.binding), own.uses.first().map(|(_, flat)| *flat)];
            rules
                .check_variable(own)
                .map_err(|why| (own.name.map(Node::source).unwrap_or_default(), None, places, why))?;
        }
        Ok(())
    }

    fn entries(&self, side: Side, sites: &Sites) -> Vec<Entry> {
        let world = self.world(side);
        let place = |node: Node| world.at(&node.tree.item.file, node.span().start).location;
        let entry = |noun, definition, at: Node, flat: Option<Node>| Entry {
            subject: None,
            noun,
            definition,
            call: None,
            location: place(at),
            origin: place(flat.unwrap_or(at)),
            uses: 1,
            may_be_a_move: false,
            has_a_docstring: false,
        };
        let of_helper = |helper: Helper, noun, flat| Entry {
            subject: Some(subject(side, helper)),
            has_a_docstring: helper.docstring().is_some(),
            ..entry(noun, helper.signature(), helper.definition, flat)
        };
        let calls = sites.calls.iter().map(|call| Entry {
            call: Some(shown(call)),
            may_be_a_move: side == Side::After
                && call.node.tree.facts.is_a_move
                && call.form != Form::Value
                && call.assignment.is_none(),
            ..of_helper(
                call.helper,
                if call.object.is_some() { "method" } else { "function" },
                call.block.first().copied(),
            )
        });
        let constants = sites.constants.iter().map(|(helper, _)| of_helper(*helper, "constant", None));
        let variables = sites.variables.iter().map(|own| Entry {
            uses: own.uses.len(),
            ..entry("variable", lines_of(own.binding), own.binding, None)
        });
        calls.chain(constants).chain(variables).collect()
    }
}

fn subject(side: Side, helper: Helper) -> Subject {
    let name = helper.member.into_iter().flat_map(Node::children).find(|child| child.text() == helper.word);
    Subject { side, item: helper.item().clone(), member: name.map(Node::span), word: helper.name() }
}

/// The lines that a node is on, since its last brackets may be no tokens.
fn lines_of(node: Node) -> String {
    let (file, span) = (&node.tree.item.file, node.span());
    let end = file.line_span(file.line_of(span.end)).end;
    let text = squeezed(file.text(span.start..end));
    text.trim_end_matches([';', '{', ':', ' ']).to_owned()
}

fn shown(call: &Call) -> String {
    let is_simple = |statement: &Node| !statement.descendants().any(|part| part.is(Construct::Block));
    lines_of(call.forwarder.or(call.node.statement().filter(is_simple)).unwrap_or(call.node))
}

/// An import inside a function is no token, so it has no place in the trees.
fn check_imports(call: &Call) -> Result<(), Obstacle> {
    let owned = |item: &ItemRef| {
        let imports =
            item.file.imports.iter().filter(|import| import.owner.is_some_and(|(owner, _)| owner == item.id));
        imports.map(|import| import.span.start).max()
    };
    let is_typed = call.node.tree.facts.typing.is_some();
    let is_in_the_way =
        |node: &Node| owned(&node.tree.item).is_some_and(|last| is_typed || last >= node.span().start);
    let holds = (call.helper.member.is_some() || owned(call.helper.item()).is_none())
        && !call.block.first().into_iter().chain([&call.node]).any(is_in_the_way);
    require(holds, || format!("an import inside a function is near `{}`", excerpt(call.node)))
}

/// With those that no token stands for, which are paired by what they say. `None` if one has no counterpart.
fn paired_references(sites: &Sites, [folded, flat]: [&Tree; 2]) -> Option<Vec<(ItemRef, usize, usize)>> {
    let indices = |(own, other): &(Node, Node)| {
        Some((own.tree.item.clone(), own.reference_index()?, other.reference_index()?))
    };
    let mut pairs = sites.references.iter().map(indices).collect::<Option<Vec<_>>>()?;
    let items = sites.helpers().map(Helper::item).chain([&folded.item]).unique().collect_vec();
    let unwritten = |item: &ItemRef| {
        let written: FxHashSet<TokenKind> = item.tokens.iter().map(|token| token.kind).collect();
        (0..item.references.len())
            .filter(|index| !written.contains(&TokenKind::Reference(*index as u32)))
            .collect_vec()
    };
    let candidates =
        items.iter().flat_map(|item| unwritten(item).into_iter().map(move |index| (*item, index)));
    let key = |item: &ItemRef, index: usize| {
        item.references
            .get(index)
            .map(|used| (used.path.clone(), used.namespace, std::mem::discriminant(&used.mention)))
    };
    let candidates = candidates.into_group_map_by(|(item, index)| key(item, *index));
    for index in unwritten(&flat.item).into_iter().unique_by(|index| key(&flat.item, *index)) {
        let alike = candidates.get(&key(&flat.item, index))?.iter().unique_by(|(item, _)| *item);
        pairs.extend(alike.map(|(item, own)| ((*item).clone(), *own, index)));
    }
    Some(pairs)
}
