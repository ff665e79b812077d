//! What JavaScript and TypeScript say about names that change.

mod comments;
mod dialect;
mod members;
mod messages;
mod probes;
mod scopes;
mod sketcher;
mod ties;
mod values;

use bstr::ByteSlice;

pub use self::ties::JavaScriptRenaming;
use self::ties::is_exported;
use super::ambient::Ambient;
use super::lookup::Lookup;
use crate::prover::front::objects::{ClassRef, Make, Member, Memo, Objects, Value, module_word};
use crate::prover::model::{File, ItemRef, Kind, Mention, Span, Tie};
use crate::prover::paths;
use crate::prover::project::texts::Medium;
use crate::prover::resolve::{
    Audience, Declaration, Likelihood, Occurrence, Region, Renaming, Resolver, Sort, Spellers, Spelling,
};
use crate::prover::words::has_word;

fn is_private(at: &Occurrence) -> bool {
    at.file.text(0..at.span.start).ends_with(b"#")
}

/// An export is found through its module. Text names that, unless it is a component, which may take any route,
/// or a string of one word, which code may ask of any module that it has.
fn may_have_the_module(spelling: &Spelling, module: &File) -> bool {
    let is_one_word = || ![spelling.lead(), spelling.tail()].iter().any(|it| it.contains(&b' '));
    paths::has_ending(spelling.path, module.profile.kin)
        || paths::has_ending(spelling.path, &["html", "json", "yaml", "yml", "toml"])
        || (spelling.occurrence.is_some() && (spelling.medium == Medium::Comment || is_one_word()))
        || has_word(spelling.source, module_word(module))
}

/// Whether the file makes something to put in a module's place.
fn has_mocks(file: &File) -> bool {
    let mut uses = file.items.iter().flat_map(|item| &item.references);
    file.path.contains("__mocks__/")
        || uses.any(|used| matches!(used.mention, Mention::Mocked | Mention::Rewired))
}

impl<'r, 'a> JavaScriptRenaming<'r, 'a> {
    pub fn new(
        resolver: &'r dyn Resolver,
        lookup: &'r Lookup<'a>,
        ambient: &'r Ambient,
        spellers: &'r Spellers<'r>,
    ) -> Self {
        Self {
            objects: Objects::new(&dialect::DIALECT, resolver, spellers),
            lookup,
            ambient,
            scopes: Memo::default(),
        }
    }

    fn member(&self, declaration: &Declaration) -> Option<(ClassRef, Member)> {
        self.objects.member_at(&declaration.at)
    }

    /// The class that a private name is of, which is the nearest that declares it.
    fn home_of(&self, at: &Occurrence) -> Option<ClassRef> {
        let word = format!("#{}", at.word());
        let is_its_declaration =
            |member: &Member| member.word == word && !at.file.text(0..member.at).ends_with(b".#");
        let declares_it = |class: &ClassRef| {
            class.span.contains(&at.span.start) && class.members.iter().any(is_its_declaration)
        };
        self.objects.classes_in(&at.file).into_iter().rfind(declares_it)
    }

    /// In `const { a } = b` at the top of a file, one word declares a name and asks for a member.
    fn is_a_key_too(&self, at: &Occurrence) -> bool {
        let sketch = self.objects.sketch(&at.file);
        at.file.shorthands.contains(&at.span.start) && sketch.definitions.contains_key(&at.span.start)
    }

    fn is_in_a_legacy_export(&self, at: &Occurrence) -> bool {
        self.lookup.module(&at.file).has_legacy_exports && at.item().is_some_and(|it| it.kind != Kind::Class)
    }

    fn is_seen_outside(&self, at: &Occurrence) -> bool {
        is_exported(at) || self.is_global(at)
    }

    fn share_members(&self, other: &Declaration, declaration: &Declaration) -> bool {
        if is_private(&other.at) || is_private(&declaration.at) {
            return is_private(&other.at) == is_private(&declaration.at)
                && self.home_of(&other.at) == self.home_of(&declaration.at);
        }
        let Some(((class, _), (their, member))) = self.member(declaration).zip(self.member(other)) else {
            return true;
        };
        let is_plain_data = their.make == Make::Literal
            && matches!(member.value, Value::Scalar)
            && declaration.kind == Kind::Method;
        match class.make == Make::Enum || their.make == Make::Enum {
            true => class.word == their.word && class.make == their.make,
            false => !is_plain_data && self.objects.go_together(&class, &their),
        }
    }
}

impl Renaming for JavaScriptRenaming<'_, '_> {
    fn declares(&self, occurrence: &Occurrence) -> Option<(Sort, Kind)> {
        if let Some((_, member)) = self.objects.member_at(occurrence) {
            return Some((Sort::Member, member.kind));
        }
        let is_one = self.objects.sketch(&occurrence.file).definitions.contains_key(&occurrence.span.start);
        let item = occurrence.item().filter(|item| is_one && item.has_word(&occurrence.word()))?;
        Some((Sort::Definition, if item.kind == Kind::Statement { Kind::Variable } else { item.kind }))
    }

    fn audience(&self, Declaration { at, sort, .. }: &Declaration) -> Audience {
        let is_public = match sort {
            Sort::Local => return Audience { region: Region::Nowhere, is_public: false },
            Sort::Member => !is_private(at),
            Sort::Alias | Sort::Definition => self.is_seen_outside(at),
        };
        let region =
            if is_public { Region::Everywhere } else { Region::Files([at.file.path.clone()].into()) };
        Audience { region, is_public: is_public && !at.word().starts_with('_') }
    }

    fn tie(&self, declaration: &Declaration) -> Option<Tie> {
        self.tie_of(declaration)
    }

    /// React's compiler and its fast refresh go by the shape of a name.
    fn role(&self, Declaration { at, sort, .. }: &Declaration) -> Option<Tie> {
        let is_a_hook =
            at.word().strip_prefix("use").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let is_called = || at.file.source.contains_str(format!("{}(", at.word())) || *sort != Sort::Local;
        (is_a_hook && is_called() && self.objects.is_anywhere("react"))
            .then(|| Tie::Discovered("React as a hook".to_owned()))
    }

    fn tie_at(&self, at: &Occurrence) -> Option<Tie> {
        let as_a_key =
            self.is_a_key_too(at).then(|| Tie::Reflected("the pattern that takes a member by it".to_owned()));
        // The declaration of a local is in the same text.
        let in_text =
            || at.local.is_none().then(|| self.objects.text_made_around(&at.file, at.span.start))?;
        as_a_key.or_else(|| in_text().map(Tie::Stringified))
    }

    fn may_mean(
        &self,
        usage: &Occurrence,
        declaration @ Declaration { at, sort, kind }: &Declaration,
    ) -> Likelihood {
        if is_private(usage) || is_private(at) {
            let is_it = is_private(usage) && is_private(at) && self.home_of(usage) == self.home_of(at);
            return if is_it { Likelihood::Surely } else { Likelihood::Never };
        }
        let is_a_bare_name = !usage.is_member && usage.uses().all(|(_, place)| place == 0);
        match (sort, self.member(declaration)) {
            (Sort::Local, _) => Likelihood::Never,
            (_, Some((class, _))) => {
                self.objects.means_member(usage, &class).unwrap_or(match usage.is_member {
                    true => Likelihood::Perhaps,
                    false => Likelihood::Never,
                })
            }
            _ if is_a_bare_name && usage.is_in_a_reference && self.is_global(at) => Likelihood::Perhaps,
            _ if is_a_bare_name || !is_exported(at) => Likelihood::Never,
            // An export's neighbours can reach it through `this`.
            _ if usage.file.path == at.file.path
                && usage.file.text(0..usage.span.start).ends_with(b"this.")
                && (*kind == Kind::Export || self.is_in_a_legacy_export(usage)) =>
            {
                Likelihood::Perhaps
            }
            _ => self.objects.means_definition(usage, at).unwrap_or(Likelihood::Never),
        }
    }

    fn may_capture(&self, usage: &Occurrence, declaration: &Declaration) -> bool {
        match self.member(declaration) {
            Some((class, _)) => self.objects.may_capture_member(usage, &class),
            None => self.objects.with_access(usage, |access| !access.is_required).unwrap_or(true),
        }
    }

    fn may_share(&self, other: &Declaration, declaration: &Declaration) -> bool {
        let (one, two) = (&other.at, &declaration.at);
        // A bundler or a platform may pick either of `a.js` and `a.web.js`.
        let are_twins = || {
            one.file.path != two.file.path
                && paths::stem(&one.file.path) == paths::stem(&two.file.path)
                && (paths::folder(&one.file.path) == paths::folder(&two.file.path)
                    || has_mocks(&one.file)
                    || has_mocks(&two.file))
        };
        let is_a_substitute = || {
            let is_a_setting =
                |path: &str| paths::name(path).contains("config") || paths::name(path) == "package.json";
            let (spellers, stem) = (self.objects.spellers, paths::stem(&one.file.path));
            let survey = spellers.survey(["moduleNameMapper", "alias"].map(str::to_owned).into());
            let mut settings =
                survey.files.iter().filter(|hits| !hits.words.is_empty() && is_a_setting(&hits.path));
            stem != "index"
                && one.file.path != two.file.path
                && settings.any(|hits| spellers.side.spells(&hits.path, stem))
        };
        match (other.sort, declaration.sort) {
            (Sort::Local, _) | (_, Sort::Local) => false,
            _ if self.is_a_key_too(one) && self.may_mean(one, declaration) > Likelihood::Never => true,
            (Sort::Member, Sort::Member) => self.share_members(other, declaration),
            (Sort::Member, _) => is_exported(two) && (has_mocks(&one.file) || is_a_substitute()),
            (_, Sort::Member) => false,
            _ => {
                (one.item().is_some() && one.item() == two.item())
                    || (is_exported(one) && is_exported(two) && (are_twins() || is_a_substitute()))
                    || (self.is_global(one) && self.is_global(two))
            }
        }
    }

    fn may_be_foreign(&self, usage: &Occurrence) -> bool {
        self.objects.may_be_foreign(usage)
    }

    fn is_checked_by_a_build(&self, _: &Declaration) -> bool {
        false
    }

    fn is_named_by(
        &self,
        spelling: &Spelling,
        declaration @ Declaration { at, sort, .. }: &Declaration,
    ) -> bool {
        let is_in_reach = match sort {
            Sort::Member => !is_private(at),
            // Rewire reaches any top-level name.
            _ => {
                self.is_global(at)
                    || (is_exported(at) && may_have_the_module(spelling, &at.file))
                    || ["__get__", "__set__", "__with__"].iter().any(|it| spelling.source.contains_str(it))
            }
        };
        let is_its_own_comment = spelling.path == &*at.file.path && spelling.medium == Medium::Comment;
        (is_in_reach || is_its_own_comment || spelling.is_in_a_snapshot())
            && self.objects.may_look_up(spelling, self.member(declaration).map(|(class, _)| class).as_ref())
    }

    fn reader_of(&self, item: &ItemRef, span: Span) -> Option<String> {
        comments::reader_of(self.lookup, &item.file, &span)
    }
}
