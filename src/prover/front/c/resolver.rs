//! Answers the checker's questions about C and C++ code.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use bstr::ByteSlice;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::faults;
use super::files::{is_header, is_plain_c};
use super::generators::Generators;
use super::includes::{bound_in, guard_of};
use super::linkage::{is_linkable, texts};
use super::lookup::{Lookup, Place};
use super::macros::known;
use super::operands::Operands;
use super::outside::resolve;
use super::pasting::Views;
use super::placement::{self, Needs, Setting};
use super::purposes;
use super::quoting::{Quoting, spaced_arguments};
use super::renaming::Names;
use super::respelling;
use crate::prover::model::facts::CFact;
use crate::prover::model::{
    Access, Binding, Fact, File, Form, ImportRef, ItemId, ItemRef, Kind, Load, Meaning, Mention, Name,
    Namespace, Piece, Purpose, Reference, Resolution, Role, Written,
};
use crate::prover::paths::TreePath;
use crate::prover::resolve::{
    Assertions, ChangedPaths, Export, ModuleFacts, Pasting, Reach, Region, Renaming, Resolver, Spellers,
};
use crate::prover::tree::Snapshot;
use crate::prover::words::words;

pub struct CResolver<'a> {
    views: Views<'a>,
    needs: Needs,
    operands: Operands,
    generators: Generators,
    settings: RefCell<FxHashMap<TreePath, Vec<Setting>>>,
    quoting: OnceCell<Quoting>,
    assertions: Assertions,
    involves_c: bool,
}

fn bare(word: &str) -> Reference {
    Reference { path: vec![word.to_owned()], ..Reference::default() }
}

impl<'a> CResolver<'a> {
    pub fn new(side: &'a Snapshot<'a>, changed: ChangedPaths) -> Self {
        let involves_c = changed.iter().any(|path| is_plain_c(path));
        let (needs, operands, generators, settings, quoting, assertions) = Default::default();
        Self {
            views: Views::new(Lookup::new(side, changed)),
            needs,
            operands,
            generators,
            settings,
            quoting,
            assertions,
            involves_c,
        }
    }

    /// A file that is pasted into the middle of another, and what its words mean there among the changed names.
    fn fragment(&self, user: &ItemRef, spelling: &str) -> Meaning {
        let (lookup, place) = (&self.views.lookup, Place::of(user));
        let file = lookup.includes.find(&user.file.path, spelling);
        let text = file.path().and_then(|path| lookup.side.bytes(path)).unwrap_or_default();
        let is_changed = |word: &&str| {
            [Namespace::Any, Namespace::Macro]
                .iter()
                .any(|namespace| lookup.changed().contains_key(&Name::new(*word, *namespace)))
        };
        let used = words(&text).filter_map(|word| word.to_str().ok()).unique().filter(is_changed);
        let meanings = used
            .flat_map(|word| known(lookup, &place, &bare(word)))
            .filter(|binding: &Binding| binding.item().is_some());
        [file.clone()].into_iter().chain(meanings).collect()
    }
}

impl Resolver for CResolver<'_> {
    fn reference(&self, user: &ItemRef, reference: &Reference) -> Meaning {
        match reference.mention {
            // A macro's body means nothing until it is used.
            _ if user.kind == Kind::Macro => Vec::new(),
            Mention::Required => self.fragment(user, reference.first()),
            Mention::Embedded => vec![self.views.lookup.includes.find(&user.file.path, reference.first())],
            _ => {
                let lookup = &self.views.lookup;
                let mut meaning = resolve(lookup, &Place::of(user), reference);
                if meaning.first().is_some_and(|binding| matches!(binding.target, Resolution::Builtin(_))) {
                    meaning.extend(self.generators.makers(lookup, user, reference));
                }
                meaning
            }
        }
    }

    /// An item mentions its own names, so this has to answer only for those who include the file.
    fn binding(&self, file: &Rc<File>, _container: Option<ItemId>, name: &Name) -> Meaning {
        if bound_in(file, name).next().is_some() {
            return Vec::new();
        }
        self.views.lookup.declarations(
            &Place { file, limit: usize::MAX, user: None },
            &bare(&name.word),
            name,
        )
    }

    fn import(&self, import: &ImportRef) -> Meaning {
        let header = (import.form == Form::Include)
            .then(|| self.views.lookup.includes.find(&import.file.path, &import.source));
        header.into_iter().collect()
    }

    fn origin(&self, _import: &ImportRef) -> Meaning {
        Vec::new()
    }

    fn without_import(&self, _file: &Rc<File>, _word: &str) -> Meaning {
        Vec::new()
    }

    fn load(&self, path: &str, load: &Load) -> Meaning {
        vec![self.views.lookup.includes.find(path, &load.source)]
    }

    fn exports(&self, file: &Rc<File>) -> Vec<Export> {
        let (closure, mut exports) = (self.views.lookup.includes.closure(file), Vec::new());
        let mut files = vec![Rc::clone(file)];
        if is_header(&file.path) {
            files.extend(closure.headers.keys().filter_map(|path| self.views.lookup.side.file(path).ok()));
            let imports = files.iter().flat_map(|file| &file.imports);
            let usings = imports.filter(|import| import.form == Form::Directive).map(|using| &using.source);
            // What a header takes from its includer depends on the order.
            let order = file.imports.iter().map(|import| &import.source).join(" ");
            // Of two definitions of a macro, the later one holds.
            let macros = file.all_items().filter(|item| item.kind == Kind::Macro);
            let repeated = macros.filter(|item| file.items_named(item.word()).nth(1).is_some());
            let macros = repeated.map(|item| item.bytes().escape_ascii().to_string()).join(" ");
            let unspelled = closure.outside.keys().chain(usings).chain([&order, &macros]).map(Name::any);
            exports.extend(unspelled.map(|name| Export { is_unspelled: true, ..Export::of(name) }));
        }
        for file in files {
            exports.extend(guard_of(&file).map(|guard| Export::of(Name::new(guard, Namespace::Macro))));
            for item in file.all_items().filter(|item| item.parent.is_none()) {
                // So that a name which gains a definition, or whose linkage changes, is provided differently.
                let defined = if item.kind == Kind::Type {
                    Some(Namespace::Type)
                } else {
                    is_linkable(&item).then_some(Namespace::Value)
                };
                for name in &item.binds {
                    exports.extend(name.owner.is_none().then(|| Export::of(name.clone())));
                    exports.extend(defined.map(|namespace| Export::of(Name { namespace, ..name.clone() })));
                }
            }
        }
        exports
    }

    fn module(&self, path: &str) -> ModuleFacts {
        ModuleFacts {
            name: path.to_owned(),
            loaded_first: Vec::new(),
            set_up_by: Vec::new(),
            unreadable_manifest: None,
        }
    }

    /// Even what is static is seen by each file that includes its own.
    fn audience(&self, _path: &str, _access: Access) -> Region {
        Region::Everywhere
    }

    fn spelling(&self, _context: &str, _text: &str) -> Option<(TreePath, Meaning)> {
        None
    }

    fn is_named_by(&self, _path: &str, _user: &str, _text: &[u8]) -> bool {
        false
    }

    fn conditions(&self, item: &ItemRef) -> Vec<Fact> {
        let (lookup, mut facts) = (&self.views.lookup, Vec::new());
        facts.extend(self.generators.opened_before(lookup, item));
        facts.extend((!item.module.is_empty()).then(|| CFact::Block(format!("namespace {}", item.module))));
        if item.kind != Kind::Macro && item.parent.is_none() && item.role != Role::Prototype {
            let mut known = self.settings.borrow_mut();
            let settings = known
                .entry(item.file.path.clone())
                .or_insert_with(|| placement::settings(lookup, &item.file));
            let matters = |setting: &&Setting| {
                setting.start < item.span.start
                    && (!setting.is_for_a_library || self.views.outside.may_use_a_library(lookup, item))
            };
            facts.extend(settings.iter().filter(matters).map(|setting| setting.fact.clone()));
            facts.extend(self.operands.in_view(lookup, item));
            facts.extend(placement::line_up(lookup, item));
            let pragmas = lookup.pragmas.in_force(&lookup.includes, &item.file, item.span.start);
            let left = pragmas.iter().filter(|pragma| pragma.file.path != item.file.path);
            facts.extend(left.map(|pragma| CFact::Modes(texts(pragma).map(<[u8]>::escape_ascii).join(" "))));
        }
        facts
            .into_iter()
            .map(Fact::from)
            .chain(placement::conditions(lookup, item, self.involves_c))
            .collect()
    }

    fn ambient(&self, item: &ItemRef) -> Meaning {
        let lookup = &self.views.lookup;
        let mut needs = self.needs.for_libraries(lookup, item);
        let is_code = item.role.is_code() && item.role != Role::Prototype && item.kind != Kind::Macro;
        if needs.iter().any(|need| !need.is_optional)
            && !(is_code && self.views.outside.may_use_a_library(lookup, item))
        {
            needs.iter_mut().for_each(|need| need.is_optional = true);
        }
        if lookup.is_changed(&item.file.path) && item.mentions("assert") {
            let arguments = spaced_arguments(item.bytes(), "assert").into_iter();
            needs.extend(arguments.map(|text| Binding::within_reach(CFact::Asserted(text), true)));
        }
        needs.extend(self.operands.private_ones(lookup, item));
        [self.needs.of(lookup, item), placement::uniqueness(lookup, item, self.involves_c), needs].concat()
    }

    fn weigh(&self, _item: &ItemRef, need: &Binding, _reach: Reach) -> Option<Binding> {
        match &need.target {
            Resolution::Need(Fact::C(CFact::Asserted(text))) => {
                self.assertions.may_be_read(self.views.lookup.side, text).then(|| need.clone())
            }
            _ => Some(need.clone()),
        }
    }

    fn faults(&self, file: &Rc<File>) -> Vec<(usize, Fact)> {
        faults::of(&self.views.lookup, file)
    }

    fn formatted(&self, item: &ItemRef) -> Vec<Piece> {
        let macros = self.quoting.get_or_init(|| Quoting::of(self.views.lookup.side));
        respelling::pieces_among(Written { item, file: &item.file }, macros)
    }

    fn purpose(&self, item: &ItemRef) -> Option<Purpose> {
        purposes::of(self, item)
    }

    fn renaming<'r>(&'r self, spellers: &'r Spellers<'r>) -> Box<dyn Renaming + 'r> {
        Box::new(Names::new(&self.views.lookup, spellers))
    }

    fn pasting(&self) -> Option<&dyn Pasting> {
        Some(&self.views)
    }

    fn project_faults(&self) -> Vec<(TreePath, Fact)> {
        Vec::new()
    }
}
