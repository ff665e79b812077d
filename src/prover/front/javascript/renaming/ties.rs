//! Why a name is not free to change.

use std::rc::Rc;

use bstr::ByteSlice;

use super::{members, scopes};
use crate::prover::front::javascript::ambient::Ambient;
use crate::prover::front::javascript::conditions::is_jsx;
use crate::prover::front::javascript::lookup::Lookup;
use crate::prover::front::objects::{Memo, Objects, Sight, Target, Type, place};
use crate::prover::model::{File, Form, ImportRef, ItemRef, Kind, Origin, Span, Tie};
use crate::prover::paths;
use crate::prover::project::node::{is_declaration_file, is_route_export};
use crate::prover::resolve::{Declaration, Likelihood, Occurrence, Sort};
use crate::prover::words::{is_among, joints};

/// The language, a loader or a compiler gives these a meaning wherever they are not declared.
const PREDEFINED: &str =
    "__dirname __filename __proto__ arguments async await eval exports let module require undefined yield";
/// A tool asks whichever module it is pointed at for these.
const EXPORTS: &str = "__esModule activate deactivate decorators default down getServerSideProps getStaticPaths \
    getStaticProps handler mochaGlobalSetup mochaGlobalTeardown mochaHooks register seed setup teardown then up";

pub struct JavaScriptRenaming<'r, 'a> {
    pub(super) objects: Objects<'r>,
    pub(super) lookup: &'r Lookup<'a>,
    pub(super) ambient: &'r Ambient,
    pub(super) scopes: Memo<Vec<(usize, Tie)>>,
}

/// Jest lifts a factory above the file's variables, and lets it use only those whose names start with `mock`.
fn is_in_a_mocks_factory(file: &Rc<File>, word: &str) -> bool {
    word.to_lowercase().starts_with("mock")
        && file.all_items().any(|item| item.bytes().contains_str("jest.mock(") && item.mentions(word))
}

impl JavaScriptRenaming<'_, '_> {
    pub(super) fn tie_of(&self, Declaration { at, sort, .. }: &Declaration) -> Option<Tie> {
        let (word, objects) = (at.word(), &self.objects);
        // An escape spells a name in another way.
        if !word.is_ascii() || at.file.text(0..at.span.start).ends_with(b"\\") {
            return Some(Tie::Protocol("JavaScript".to_owned()));
        }
        let own = match sort {
            Sort::Member => return self.tie_of_member(at),
            _ if is_among(PREDEFINED, &word) || self.is_for_jsx(&at.file, &word) => {
                Some(Tie::Protocol("the compiler".to_owned()))
            }
            _ if is_in_a_mocks_factory(&at.file, &word) => Some(Tie::Protocol("Jest".to_owned())),
            _ if word == "options"
                && at.file.imports.iter().any(|it| it.source.split('/').next() == Some("k6")) =>
            {
                Some(Tie::Discovered("k6".to_owned()))
            }
            Sort::Local => self.tie_of_local(at),
            Sort::Alias | Sort::Definition => self.tie_of_definition(at),
        };
        let start = match at.local.map(|id| at.file.symbols[id].origin) {
            Some(Origin::Local(start)) => start,
            _ => at.span.start,
        };
        let by_its_place = || {
            let ties = self.scopes.get(&at.file, 0, || {
                scopes::ties(
                    &at.file,
                    at.file.source.contains_str("angular.")
                        || at.file.source.contains_str("$scope")
                        || (objects.is_anywhere("awilix") && objects.is_anywhere("CLASSIC")),
                )
            });
            ties.iter().find(|(own, _)| *own == start).map(|(_, tie)| tie.clone())
        };
        own.or_else(by_its_place).or_else(|| {
            match objects.types(&at.file, objects.sketch(&at.file).declared.get(&start)?).pop()? {
                Type::Function(function) => members::tie_of_function(objects, &function),
                Type::Class(class) => members::tie_of_class(objects, &class),
                _ => None,
            }
        })
    }

    fn is_for_jsx(&self, file: &File, word: &str) -> bool {
        let is_a_factory = || {
            let (module, settings) = (self.lookup.module(file), self.lookup.project().settings(&file.path));
            let configured =
                ["jsxFactory", "jsxFragmentFactory"].into_iter().filter_map(|name| settings.text(name));
            let of_tools = self.lookup.project().jsx_pragmas(&file.path);
            let mut factories =
                module.pragmas.values().chain(of_tools.iter()).map(String::as_str).chain(configured);
            is_among("Fragment React h jsx", word) || factories.any(|it| it.split('.').next() == Some(word))
        };
        file.items.iter().flat_map(|item| &item.references).any(is_jsx) && is_a_factory()
    }

    fn tie_of_member(&self, at: &Occurrence) -> Option<Tie> {
        let (class, member) = self.objects.member_at(at)?;
        let is_private = member.word.starts_with('#');
        let by_its_file = || match self.lookup.project().role(&at.file.path) {
            Some(role) => Some(Tie::Discovered(format!("what loads {role}"))),
            None => is_declared_only(at).then(|| Tie::Linked("code that is defined elsewhere".to_owned())),
        };
        // An import has no receiver to settle.
        let by_an_import = |file: &Rc<File>| {
            let takes_it = |import: &ImportRef| {
                import.is_legacy
                    && self.objects.resolver.import(import).iter().any(|it| it.rest.contains(&member.word))
            };
            file.all_imports()
                .find(takes_it)
                .map(|import| Tie::Captured(format!("the import at {}", place(file, import.span.start))))
        };
        // A framework may serialise what a route or a handler returns.
        let by_a_framework = || {
            let is_called_by_one = |item: &&ItemRef| {
                item.has_token("@")
                    || is_among(EXPORTS, item.word())
                    || self.lookup.project().role(&item.file.path).is_some()
            };
            let holders = self.objects.holders(&class.file, class.span.start);
            let caller = holders
                .items
                .iter()
                .find(is_called_by_one)
                .filter(|_| member.kind == Kind::Field && !is_private)?;
            Some(Tie::Shown(format!("what calls {}", caller.describe())))
        };
        // For an old target, which is the default, the compiler assigns each method to the prototype.
        let by_a_loop = || {
            let target = self.lookup.project().settings(&at.file.path).text("target").map(str::to_lowercase);
            let is_old = matches!(target.as_deref(), Some("es3" | "es5"))
                || (target.is_none() && at.file.path.ends_with(".ts"));
            let objects = Target::Objects(self.objects.kin(&class).classes);
            (is_old && !is_private)
                .then(|| self.objects.probed(&objects, &[Sight::Enumerated], Likelihood::Perhaps))?
        };
        let is_shared = || self.is_global(at) && self.objects.spelling(&member.word).len() > 1;
        (self.is_in_text(at, &class.span))
            .or_else(|| (!is_private).then(by_its_file)?)
            .or_else(|| members::tie_of_member(&self.objects, &class, &member))
            .or_else(|| self.objects.spelling(&member.word).iter().find_map(by_an_import))
            .or_else(by_a_framework)
            .or_else(|| by_a_loop().map(Tie::Reflected))
            .or_else(|| (!is_private && is_shared()).then(|| Tie::Captured("another script".to_owned())))
    }

    /// `eval` and `with` see each name in scope, and a function's text has each name in it.
    fn is_in_text(&self, at: &Occurrence, scope: &Span) -> Option<Tie> {
        let (objects, sketch) = (&self.objects, self.objects.sketch(&at.file));
        let as_text = |start: &usize| {
            let target = Target::Function(objects.function(&at.file, *start)?);
            let by_a_helper =
                || objects.loose(&target).and_then(|_| objects.probed_where_given(&target, Sight::Source));
            objects.probed(&target, &[Sight::Source], Likelihood::Surely).or_else(by_a_helper)
        };
        let mut around = sketch.functions.iter().filter(|(_, it)| it.span.contains(&at.span.start));
        (objects.scope_is_seen(&at.file, scope).map(Tie::Reflected))
            .or_else(|| around.find_map(|(start, _)| as_text(start)).map(Tie::Stringified))
    }

    fn tie_of_local(&self, at: &Occurrence) -> Option<Tie> {
        let symbol = &at.file.symbols[at.local?];
        let is_a_type = matches!(symbol.kind, Kind::TypeParameter | Kind::Type);
        (!is_a_type).then(|| self.is_in_text(at, &at.file.scopes[symbol.scope]))?
    }

    pub(super) fn is_global(&self, at: &Occurrence) -> bool {
        let outermost = at.item().map(|item| at.file.item(at.file.outermost(item.id)));
        outermost.is_some_and(|item| self.ambient.is_global(self.lookup, &item))
    }

    fn tie_of_definition(&self, at: &Occurrence) -> Option<Tie> {
        let (file, word, objects) = (&at.file, at.word(), &self.objects);
        // A script's name is a member of the global object, which has its own.
        let as_a_global = || {
            let is_asked_for = [format!(".{word}"), "window[".into(), "globalThis[".into()]
                .iter()
                .any(|it| objects.is_anywhere(it));
            let is_in_a_page = self.is_global(at);
            let has_the_object =
                self.lookup.module(file).is_isolated && file.source.contains_str("globalThis");
            let may_be_taken = is_in_a_page
                && (word.starts_with("on") && joints(&word).next().is_none()
                    || is_among(
                        "close event length location name open origin parent self status top",
                        &word,
                    ));
            ((is_in_a_page || has_the_object) && is_asked_for || may_be_taken)
                .then(|| Tie::Linked("the global object".to_owned()))
        };
        let as_an_export = || {
            let name = paths::name(&file.path);
            let is_erased = file.items_named(&word).all(|id| file.items[id].kind == Kind::Type)
                && at.item().is_some_and(|item| item.kind == Kind::Type);
            let is_for_a_tool = is_among(EXPORTS, &word)
                || is_route_export(&file.path, &word)
                || self.lookup.project().auto_imports(&file.path).is_some()
                || name.starts_with('.')
                || [".config.", ".conf.", ".stories.", "ulpfile.", "akefile.", "gatsby-"]
                    .iter()
                    .any(|it| name.contains(it));
            let listed = || (!is_erased).then(|| objects.listed(at, |_, used| used.may_be_listed))?;
            (is_for_a_tool.then(|| Tie::Discovered("a tool that reads this module".to_owned())))
                .or_else(|| listed().map(Tie::Reflected))
        };
        (is_declared_only(at).then(|| Tie::Linked("code that is defined elsewhere".to_owned())))
            .or_else(|| objects.scope_is_seen(file, &(0..file.source.len())).map(Tie::Reflected))
            .or_else(as_a_global)
            .or_else(|| is_exported(at).then(as_an_export)?)
    }
}

pub fn is_exported(at: &Occurrence) -> bool {
    at.file.imports.iter().any(|import| import.form == Form::Export && import.name == at.word())
}

/// A type is all there is of itself, wherever it is declared.
fn is_declared_only(at: &Occurrence) -> bool {
    let item = at.item().map(|item| at.file.item(at.file.outermost(item.id)));
    item.is_some_and(|item| {
        item.kind != Kind::Type && (is_declaration_file(&at.file.path) || item.has_token("declare"))
    })
}
