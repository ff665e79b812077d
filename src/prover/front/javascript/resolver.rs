//! What a JavaScript name means: a declaration, an import, or a global.

use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::ambient::Ambient;
use super::linkage::{DEFAULT, EVERYTHING, WHOLE};
use super::lookup::{Lookup, is_a_type, is_missing, request};
use super::module::is_linking;
use super::needs::definition;
use super::renaming::JavaScriptRenaming;
use super::{conditions, erasure, faults};
use crate::prover::model::facts::JavaScriptFact;
use crate::prover::model::{
    Access, Binding, Fact, File, Handling, ImportRef, ItemId, ItemRef, Kind, Load, Meaning, Mention, Name,
    Namespace, Purpose, Reference, Resolution, Timing, TokenKind, Unknown,
};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::node::{Found, Request};
use crate::prover::resolve::{
    ChangedPaths, Export, ModuleFacts, Promise, Reach, Region, Renaming, Resolver, Spellers,
};
use crate::prover::tree::Snapshot;
use crate::prover::words::has_word;

/// Common modules whose functions do not use `this`.
const UNBOUND: [&str; 10] =
    ["assert", "child_process", "crypto", "fs", "fs/promises", "os", "path", "react", "url", "util"];

pub struct JavaScriptResolver<'a> {
    lookup: Lookup<'a>,
    ambient: Ambient,
    changed: ChangedPaths,
}

/// A definition, and the functions of its file that it may be another name for, or be made by.
fn bodies_of(item: &ItemRef) -> impl Iterator<Item = ItemRef> {
    let named = item.references.iter().filter(|used| item.is_variable && used.depth == 0);
    let others =
        named.flat_map(|used| item.file.members_named(None, used.first())).map(|id| item.file.item(id));
    [item.clone()].into_iter().chain(others.filter(|it| it.kind != Kind::Class))
}

/// Whether what comes before the last dot may matter to a function, as its `this`.
fn may_need_this(reference: &Reference, binding: &Binding) -> bool {
    match &binding.target {
        Resolution::Definition(item) => {
            binding.rest.is_empty()
                && item.kind != Kind::Class
                && (item.kind == Kind::Function || reference.handling == Handling::Called)
                && bodies_of(item).any(|it| it.texts(TokenKind::Leaf).any(|text| text == b"this"))
        }
        // An ES module's namespace is no `this` to rely on.
        Resolution::Dependency(module) | Resolution::Unknown(Unknown::Import { specifier: module, .. }) => {
            let is_a_namespace = |import: &ImportRef| import.is_hoisted && import.member.is_empty();
            let unversioned = module.split('@').next().unwrap_or_default();
            reference.handling == Handling::Called
                && !reference.last().starts_with(char::is_uppercase)
                && !UNBOUND.contains(&unversioned)
                && !binding.route.iter().any(is_a_namespace)
        }
        _ => false,
    }
}

/// Each `name` of a `this.name` in a function.
fn asked_of_this(function: &ItemRef) -> Vec<String> {
    let words = function.tokens.iter().filter(|token| token.start < token.end);
    let texts = words.map(|token| function.file.text(token.span())).tuple_windows();
    let asked = texts.filter(|(this, dot, _)| *this == b"this" && dot.ends_with(b"."));
    asked.map(|(_, _, name)| name.to_str_lossy().into_owned()).collect()
}

impl<'a> JavaScriptResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        Self { lookup: Lookup::new(side), ambient: Ambient::new(Rc::clone(&changed)), changed }
    }

    fn named(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (file, mut query) = (&user.file, self.lookup.query(reference.namespace));
        let own_export = match reference.path.as_slice() {
            [module, exports, names @ ..] if module == "module" && exports == "exports" => Some(names),
            [exports, names @ ..] if exports == "exports" => Some(names),
            _ => None,
        };
        let makes_the_export =
            user.kind == Kind::Export && reference.is_write && reference.timing == Timing::Load;
        let is_shadowed = || file.lookup(None, &Name::any(reference.first())).next().is_some();
        if let Some(names) = own_export.filter(|_| !makes_the_export && !is_shadowed()) {
            let meaning = query.exported(file, names, false);
            return if meaning.iter().all(is_missing) {
                Resolution::place(&file.path).with(names)
            } else {
                meaning
            };
        }
        // Some runners go into a suite only when its file has loaded.
        let is_at_once = reference.timing == Timing::Load && user.parent.is_none();
        let limit = if is_at_once { user.span.end } else { usize::MAX };
        let mut meaning = query.in_file(file, &reference.path, limit);
        // The blocks of one namespace or enum share their names.
        let is_merged =
            |it: &ItemRef| matches!(it.kind, Kind::Enum | Kind::Statement) && !it.binds.is_empty();
        let blocks = is_merged(user).then(|| file.members_named(None, user.word())).into_iter().flatten();
        let declares_it = |it: &ItemRef| {
            it != user
                && is_merged(it)
                && it.has_token(reference.first())
                && !it.mentions(reference.first())
                && !it.has_word(reference.first())
        };
        meaning.extend(blocks.map(|id| file.item(id)).filter(declares_it).map(definition));
        // No import can be assigned to.
        meaning
            .iter_mut()
            .for_each(|binding| binding.is_copy |= reference.is_write && !binding.route.is_empty());
        Self::with_receiver(file, reference, meaning, |path| {
            self.lookup.query(Namespace::Value).in_file(file, path, limit)
        })
    }

    fn required(&self, file: &File, reference: &Reference) -> Meaning {
        let find = |path: &[String]| {
            let names = path.get(1..).unwrap_or_default();
            self.lookup.query(Namespace::Any).in_module(
                &file.path,
                reference.first(),
                names,
                Request::Require,
            )
        };
        let meaning = Self::with_receiver(file, reference, find(&reference.path), find);
        let is_kept = reference.rest().is_empty() && reference.handling != Handling::Inspected;
        if is_kept { self.awaiting(&file.path, reference.first(), meaning) } else { meaning }
    }

    fn imported(&self, file: &File, reference: &Reference) -> Meaning {
        let request = if self.lookup.module(file).has_es_syntax || reference.timing == Timing::Never {
            Request::Import
        } else {
            Request::ImportFromScript
        };
        let meaning = self.lookup.query(Namespace::Any).in_module(
            &file.path,
            reference.first(),
            reference.rest(),
            request,
        );
        // The default is only what the promise is likely to be asked for.
        let has_no_default = reference.rest() == [DEFAULT] && meaning.iter().all(is_missing);
        if has_no_default { self.lookup.places(&file.path, reference.first(), request) } else { meaning }
    }

    /// What a decorator is told of a type, where the compiler emits that.
    fn metadata(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        if !self.lookup.project().settings(&user.file.path).is_on("emitDecoratorMetadata") {
            return Vec::new();
        }
        let mut meaning = self.named(user, reference);
        meaning.retain(|binding| !is_a_type(binding));
        match meaning.iter().any(Binding::is_type_only) {
            true => Resolution::Need(JavaScriptFact::ErasedType.into()).with(&[]),
            false => meaning,
        }
    }

    /// Adds what a function may ask its receiver for. `on_receiver` looks up a name there.
    fn with_receiver(
        file: &File,
        reference: &Reference,
        mut meaning: Meaning,
        on_receiver: impl Fn(&[String]) -> Meaning,
    ) -> Meaning {
        // `new` makes the receiver.
        let is_constructed = |offset: usize| says!(file.text(0..offset), r"(?-u)\bnew $");
        let Some((_, receiver @ [_, ..])) = reference.path.split_last() else { return meaning };
        if reference.handling == Handling::Called && reference.offsets().all(is_constructed) {
            return meaning;
        }
        let is_called =
            |binding: &&Binding| reference.timing != Timing::Never && may_need_this(reference, binding);
        let mut pending = meaning.iter().filter(is_called).cloned().collect_vec();
        meaning.extend((!pending.is_empty()).then(|| Binding::within_reach(JavaScriptFact::Receiver, true)));
        let mut seen = FxHashSet::default();
        while let Some(function) = pending.pop() {
            for name in function
                .item()
                .into_iter()
                .flat_map(bodies_of)
                .flat_map(|it| asked_of_this(&it))
                .filter(|name| seen.insert(name.clone()))
            {
                let mut found = on_receiver(&[receiver, &[name]].concat());
                found.retain(|binding| !is_missing(binding));
                pending.extend(found.iter().cloned());
                meaning.extend(found);
            }
        }
        meaning
    }

    /// One who requires a whole module while it loads keeps the object that `module.exports` was then.
    fn awaiting(&self, importer: &str, specifier: &str, mut meaning: Meaning) -> Meaning {
        let places = self.lookup.places(importer, specifier, Request::Require);
        let files = places.iter().filter_map(|place| self.lookup.side.file(place.path()?).ok());
        let awaits =
            files.filter_map(|file| Some((file.path.clone(), self.lookup.module(&file).replaced_at?))).next();
        meaning.iter_mut().for_each(|binding| binding.awaits.clone_from(&awaits));
        meaning
    }

    /// What JSX is compiled to call, unless the compiler imports that itself.
    fn factories(&self, file: &Rc<File>, usual: &str) -> Meaning {
        let (module, settings) = (self.lookup.module(file), self.lookup.project().settings(&file.path));
        let pragma = |name: &str| module.pragmas.get(name).map(String::as_str);
        if settings.keyword("jsx").starts_with("react-js")
            && pragma("jsxRuntime") != Some("classic")
            && pragma("jsx").is_none()
        {
            return Vec::new();
        }
        let of_tools = self.lookup.project().jsx_pragmas(&file.path);
        let element = pragma("jsx")
            .or(settings.text("jsxFactory"))
            .or(settings.text("reactNamespace"))
            .unwrap_or(usual);
        let fragment = pragma("jsxFrag").or(settings.text("jsxFragmentFactory"));
        let names = [element].into_iter().chain(fragment).chain(of_tools.iter().map(String::as_str));
        let roots = names.filter_map(|name| name.split('.').next()).unique();
        roots
            .flat_map(|root| {
                self.lookup.query(Namespace::Value).in_file(file, &[root.to_owned()], usize::MAX)
            })
            .collect()
    }
}

impl Resolver for JavaScriptResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        let (file, first) = (&user.file, reference.first());
        match reference.mention {
            Mention::Required => self.required(file, reference),
            Mention::Imported => self.imported(file, reference),
            Mention::Mocked | Mention::Rewired if self.lookup.module(file).has_es_syntax => {
                self.lookup.places(&file.path, first, Request::Import)
            }
            Mention::Mocked | Mention::Rewired => self.lookup.places(&file.path, first, Request::Require),
            Mention::Embedded => self.lookup.matching(&file.path, first),
            Mention::OwnPlace => Resolution::Builtin(reference.to_string()).with(&[]),
            _ if conditions::is_jsx(reference) => self.factories(file, first),
            _ if conditions::is_metadata(reference) => self.metadata(user, reference),
            _ => self.named(user, reference),
        }
    }

    /// With no container, this is the file's own name, or else what importers get by it.
    fn binding(&self, file: &Rc<File>, container: Option<ItemId>, name: &Name) -> Meaning {
        let items = file.lookup(container, name).map(|id| file.item(id));
        let mut own: Meaning = items.flat_map(|item| Resolution::Definition(item).with(&[])).collect();
        if container.is_some() || name.namespace == Namespace::Member {
            return own;
        }
        let mut query = self.lookup.query(name.namespace);
        if own.is_empty() {
            return query.exported(file, std::slice::from_ref(&name.word), true);
        }
        // What CommonJS exports is a copy, whether or not it is passed on.
        let is_copied =
            self.lookup.module(file).exports_named(&name.word).any(|id| file.imports[id].is_legacy);
        own.iter_mut().for_each(|binding| binding.is_copy = is_copied);
        own.extend(file.imports_named(&name.word).flat_map(|id| query.follow(&file.import(id), &[])));
        own
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        if !is_linking(import) {
            return Vec::new();
        }
        let meaning = self.lookup.query(Namespace::Any).follow(import, &[]);
        let is_whole = import.is_legacy && !import.source.is_empty() && import.member.is_empty();
        if is_whole { self.awaiting(&import.file.path, &import.source, meaning) } else { meaning }
    }

    fn origin(&self, import: &ImportRef) -> Meaning {
        if import.source.is_empty() || !is_linking(import) {
            return Vec::new();
        }
        self.lookup.places(&import.file.path, &import.source, request(import))
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        match load {
            Load { is_embedded: true, .. } => self.lookup.matching(path, &load.source),
            _ if erasure::is_erased(&self.lookup, path, load) => Vec::new(),
            Load { is_legacy: true, .. } => self.lookup.places(path, &load.source, Request::Require),
            _ => self.lookup.places(path, &load.source, Request::Import),
        }
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        let promise = self.lookup.project().promise(&file.path);
        let is_undetected = |export: &ImportRef| self.lookup.module(&export.file).is_undetected(export.id);
        let undetected = self.lookup.exports_in_order(file).into_iter().filter(is_undetected);
        let undetected: FxHashSet<String> = undetected.map(|export| export.name.clone()).collect();
        // The `module.exports =` of an entry comes and goes as it passes another module on.
        let is_promised = |word: &str, role: &JavaScriptFact| {
            word != EVERYTHING && (word != WHOLE || *role != JavaScriptFact::PackageEntry)
        };
        let export = |word: String| Export {
            promise: (promise.clone().filter(|(role, _)| is_promised(&word, role)))
                .map(|(role, taker)| Promise { role: role.into(), taker }),
            is_taken_by_globs: !undetected.contains(&word),
            is_unspelled: word == DEFAULT || word == WHOLE,
            ..Export::of(Name::any(&word))
        };
        let (names, module) = (self.lookup.exported_names(file), self.lookup.module(file));
        let typedefs = module.typedefs.keys().filter(|word| !names.contains(*word)).sorted();
        let typedefs = typedefs.map(|word| Export::of(Name::any(word))).collect_vec();
        names.into_iter().map(export).chain(typedefs).collect()
    }

    fn module(&self, path: &str) -> ModuleFacts {
        let unreadable_manifest = self.lookup.project().unreadable_manifest(path);
        ModuleFacts {
            name: path.to_owned(),
            loaded_first: Vec::new(),
            set_up_by: Vec::new(),
            unreadable_manifest,
        }
    }

    fn is_optional(&self, path: &str, package: &str) -> bool {
        self.lookup.project().is_optional(path, package)
    }

    fn audience(&self, _path: &str, _access: Access) -> Region {
        Region::Everywhere
    }

    fn spelling(&self, _context: &str, _text: &str) -> Option<(TreePath, Meaning)> {
        None
    }

    fn is_named_by(&self, path: &str, user: &str, text: &[u8]) -> bool {
        let leads_there = |string: &str| {
            // A page or a manifest needs no `./`, and a leading slash is the root of what is served.
            let specifiers = [format!("./{}", string.trim_start_matches('/')), string.to_owned()];
            specifiers.iter().any(|specifier| {
                matches!(self.lookup.find(user, specifier, Request::Import), Found::Files { paths, .. } if paths.iter().any(|found| **found == *path || self.lookup.relays(found, path)))
            })
        };
        let is_spelled = |string: &str| {
            let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
            let place = paths::follow(paths::folder(user), string);
            place.is_some_and(|place| [path, bare, bare.trim_end_matches("/index")].contains(&&*place))
        };
        let is_a_page =
            matches!(paths::extension(user), "html" | "htm" | "ejs" | "hbs" | "njk" | "php" | "erb");
        if !is_a_page && paths::name(user) != "package.json" {
            return false;
        }
        let text = text.to_str_lossy();
        let mut strings =
            text.split(['"', '\'']).filter(|string| string.contains(['/', '.']) && !string.contains('\n'));
        strings.any(|string| is_spelled(string) || (is_a_page && leads_there(string)))
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        conditions::of(&self.lookup, item, self.ambient.is_global(&self.lookup, item))
            .into_iter()
            .chain(self.ambient.as_text(&self.lookup, item))
            .map(Fact::from)
            .collect()
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        self.ambient.of(&self.lookup, item, |used| self.reference(item, used))
    }

    fn weigh(&self, item: &ItemRef, need: &Binding, _reach: Reach) -> Option<Binding> {
        (!self.ambient.is_spared(&self.lookup, item, need)).then(|| need.clone())
    }

    fn isolates_tests(&self, path: &str) -> bool {
        let manifests = paths::ancestors(path)
            .filter_map(|folder| self.lookup.side.bytes(&paths::join(folder, "package.json")));
        let manifests: Vec<_> = manifests.collect();
        let has =
            |runners: &str| runners.split(' ').any(|it| manifests.iter().any(|text| has_word(text, it)));
        has("ava jest tap vitest") && !has("jasmine karma mocha qunit tape uvu")
    }

    /// Any object may fit an interface.
    fn purpose(&self, item: &ItemRef) -> Option<Purpose> {
        let is_required = item.container().is_some_and(|outer| outer.has_token("interface"));
        let is_harvested = || {
            !item.has_word("className")
                && self.lookup.project().may_list_styles(&item.file.path, item.bytes())
        };
        is_required.then_some(Purpose::Requirement).or_else(|| is_harvested().then_some(Purpose::Styles))
    }

    fn purpose_of_import(&self, import: &ImportRef) -> Option<&'static str> {
        let mut texts = self.origin(import).into_iter().filter_map(|it| self.lookup.side.bytes(it.path()?));
        texts
            .any(|text| says!(&text, r"(?m-u)^declare (global|module)\b"))
            .then_some("its module declares global types")
    }

    fn renaming<'r>(&'r self, spellers: &'r Spellers<'r>) -> Box<dyn Renaming + 'r> {
        Box::new(JavaScriptRenaming::new(self, &self.lookup, &self.ambient, spellers))
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        faults::of(&self.lookup, file)
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        let missing = self.lookup.project().missing_entries(&self.changed);
        missing
            .into_iter()
            .map(|(manifest, entry)| (manifest, JavaScriptFact::MissingEntry(entry).into()))
            .chain(
                self.lookup
                    .project()
                    .output_depths(&self.changed)
                    .into_iter()
                    .map(|(config, fact)| (config, fact.into())),
            )
            .collect()
    }
}
