//! What a word means: by scopes, classes and their bases, and namespaces.

use super::index::Names;
use super::library::{OUTSIDE_NAMESPACES, is_one_word};
use super::source::Place;
use crate::prover::front::c::files::is_header;
use crate::prover::front::c::library::{is_keyword, is_tag, starts_a_statement};
use crate::prover::front::c::lookup;
use crate::prover::front::c::scopes::Home;
use crate::prover::model::{Kind, Name};
use crate::prover::words::is_among;

/// Of aliases, bases and links of a chain that are followed for one answer. Each that can branch counts for several.
pub const MOST_HOPS: usize = 24;

pub enum Meant {
    /// One of the declarations at these places.
    Declared(Vec<Place>),
    /// The same, unless something that the tree does not show hides them.
    Guessed(Vec<Place>),
    Outside,
    /// A member of a class that is not known.
    Member,
    /// Nothing in view declares it.
    Unbound,
    Unknown,
}

#[derive(Clone, Default)]
pub enum Type {
    /// By its brace.
    Class(Place),
    /// With the name that it is written by.
    Outside(Option<Place>),
    #[default]
    Unknown,
}

#[derive(Clone, Default)]
pub struct Typed {
    pub base: Type,
    pub pointers: usize,
}

/// A class and all that it derives from.
#[derive(Default)]
pub struct Lineage {
    pub classes: Vec<Place>,
    /// The bases that are no classes of the tree, or are not known to be.
    pub strangers: Vec<Place>,
}

pub fn is_a_type(name: &Place) -> bool {
    name.declared().is_some_and(|own| matches!(own.kind, Kind::Type | Kind::TypeAlias | Kind::TypeParameter))
}

/// Whether the declaration is of a sort that the use can mean.
fn fits(usage: &Place, name: &Place) -> bool {
    is_a_type(name) || !(is_tag(usage.previous()) || usage.next() == "::")
}

/// Those that the class itself declares. An enumeration has its enumerators, wherever else they are seen.
fn own_members(class: &Place, usage: &Place) -> Vec<Place> {
    let all = class.source.scopes.declared.iter();
    let own = all.filter(|it| {
        it.home == Home::Class(Some(class.at))
            || (it.kind == Kind::EnumConstant && class.to(it.name).holder().as_ref() == Some(class))
    });
    own.map(|it| class.to(it.name)).filter(|name| name.text() == usage.text() && fits(usage, name)).collect()
}

/// For each base of a class, whether it names a parameter of a template.
fn dependences_of_bases(class: &Place) -> Vec<bool> {
    let bases = class.class().map(|own| own.bases.clone()).unwrap_or_default();
    let ends = bases.iter().copied().skip(1).chain([class.at]);
    let is_a_parameter = |at: usize| {
        class
            .to(at)
            .binder()
            .is_some_and(|it| it.declared().is_some_and(|own| own.kind == Kind::TypeParameter))
    };
    bases.iter().zip(ends).map(|(start, end)| (*start..end).any(is_a_parameter)).collect()
}

/// Whether a `using` earlier in its item may bring in its word.
fn may_come_from_a_using(usage: &Place) -> bool {
    let brings_it = |keyword: Place| {
        let end = (keyword.at..usage.at).map(|at| usage.to(at)).find(|it| it.text() == ";");
        keyword.next() == "enum"
            || end.is_some_and(|end| end.previous() == usage.text() && end.step(-2).text() == "::")
    };
    (0..usage.at)
        .map(|at| usage.to(at))
        .filter(|it| it.text() == "using" && it.holder().is_some())
        .any(brings_it)
}

impl Names<'_, '_> {
    pub fn meant(&self, usage: &Place, hops: usize) -> Meant {
        let is_a_constructor = || usage.qualifier().filter(|outer| outer.text() == usage.text());
        match usage.binder() {
            _ if hops > MOST_HOPS || !usage.source.scopes.is_balanced && !usage.follows_a_dot() => {
                Meant::Unknown
            }
            Some(name) if name.owner().is_none() => Meant::Declared(vec![name]),
            Some(name) => {
                Meant::Declared(name.owner().map_or(Vec::new(), |class| own_members(&class, usage)))
            }
            None if usage.previous() == "~" && usage.step(-1).follows_a_dot() => {
                self.unqualified(usage, hops)
            }
            None if usage.follows_a_dot() => self.member(usage, hops),
            None if usage.is_qualified() => match is_a_constructor() {
                Some(class) => self.meant(&class, hops + 1),
                None => self.qualified(usage, hops),
            },
            None => self.unqualified(usage, hops),
        }
    }

    pub fn lineage(&self, class: &Place, hops: usize) -> Lineage {
        let (mut found, mut next) = (Lineage { classes: vec![class.clone()], ..Lineage::default() }, 0);
        while let Some(heir) = found.classes.get(next).cloned() {
            for base in heir.class().iter().flat_map(|own| &own.bases).map(|at| heir.to(*at)) {
                match self.named_type(&base, hops + 4).base {
                    Type::Class(own) if found.classes.contains(&own) => {}
                    Type::Class(own) => found.classes.push(own),
                    _ => found.strangers.push(base),
                }
            }
            next += 1;
        }
        found
    }

    /// `None` if the class has none, and has no base that may.
    fn in_class(&self, class: &Place, usage: &Place, hops: usize) -> Option<Meant> {
        let own = own_members(class, usage);
        if !own.is_empty() {
            return Some(Meant::Declared(own));
        }
        let Lineage { classes, strangers } = self.lineage(class, hops);
        let inherited: Vec<Place> = classes.iter().flat_map(|base| own_members(base, usage)).collect();
        match (inherited.is_empty(), strangers.is_empty()) {
            (false, _) => Some(Meant::Declared(inherited)),
            (true, is_closed) => (!is_closed).then_some(Meant::Member),
        }
    }

    /// From the innermost. `None` stands for one that is not known.
    pub fn classes_around(&self, usage: &Place, hops: usize) -> Vec<Option<Place>> {
        let lexical = |place: &Place| {
            place.holders().filter(|brace| brace.class().is_some()).map(Some).collect::<Vec<_>>()
        };
        let mut found = lexical(usage);
        for (_, qualifier) in
            usage.source.scopes.qualified.iter().filter(|(code, _)| code.contains(&usage.at))
        {
            match self.named_type(&usage.to(*qualifier), hops + 4).base {
                Type::Class(class) => found.extend([vec![Some(class.clone())], lexical(&class)].concat()),
                _ => found.push(None),
            }
        }
        found
    }

    fn unqualified(&self, usage: &Place, hops: usize) -> Meant {
        if usage.source.directive.is_some() || may_come_from_a_using(usage) {
            return Meant::Unknown;
        }
        // A macro that heads a body may make a method of it.
        let mut may_be_hidden = usage.source.item.as_ref().is_some_and(|item| item.kind == Kind::MacroCall);
        for class in self.classes_around(usage, hops) {
            let own_name = class
                .as_ref()
                .and_then(Place::class_name)
                .filter(|name| name.text() == usage.text() && name.declared().is_some());
            // A base that depends on a template's parameter hides nothing.
            let dependences =
                class.iter().filter(|it| own_members(it, usage).is_empty()).flat_map(dependences_of_bases);
            let dependences: Vec<bool> = dependences.collect();
            match class.map(|class| self.in_class(&class, usage, hops)) {
                Some(Some(Meant::Declared(_)))
                    if dependences.contains(&true)
                        && self.in_files(usage).is_none_or(|found| !found.is_empty()) =>
                {
                    if dependences.contains(&false) {
                        return Meant::Unknown;
                    }
                }
                Some(Some(meant @ Meant::Declared(_))) => return meant,
                _ if let Some(name) = own_name => return Meant::Declared(vec![name]),
                Some(None) => {}
                Some(Some(_)) => may_be_hidden = true,
                None if self.places(usage.text()).iter().any(|it| it.owner().is_some()) => {
                    return Meant::Unknown;
                }
                None => may_be_hidden = true,
            }
        }
        let is_in_reach = |name: &Place| {
            let user = usage.source.item.as_ref();
            user.zip(name.source.item.as_ref())
                .is_none_or(|(user, item)| self.lookup.is_in_reach(&lookup::Place::of(user), item))
        };
        let Some(mut found) = self.in_files(usage) else { return Meant::Unknown };
        let is_near = found.iter().any(is_in_reach);
        // A call can also find a function by the types of its arguments.
        found.retain(|name| {
            !is_near || is_in_reach(name) || name.declared().is_some_and(|it| it.kind == Kind::Function)
        });
        match found.is_empty() {
            true => Meant::Unbound,
            false
                if (may_be_hidden || !is_near)
                    && is_one_word(usage.text())
                    && !found.iter().all(is_a_type) =>
            {
                Meant::Guessed(found)
            }
            false => Meant::Declared(found),
        }
    }

    /// The declarations in view that are outside any class. `None` if a macro may make one.
    fn in_files(&self, usage: &Place) -> Option<Vec<Place>> {
        let (includes, name) = (&self.lookup.includes, Name::any(usage.text()));
        let mut items: Vec<_> =
            includes.visible(usage.file(), &name, usize::MAX).into_iter().map(|(item, _)| item).collect();
        if items.is_empty() && is_header(&usage.file().path) {
            items = includes.in_any_header(&name);
        }
        let declared_in = |start: &Place| {
            let all = start.source.scopes.declared.iter().filter(|it| it.home == Home::File);
            all.map(|it| start.to(it.name))
                .filter(|it| it.text() == usage.text() && fits(usage, it))
                .collect::<Vec<_>>()
        };
        let mut found = declared_in(usage);
        for item in items.iter().filter(|item| item.parent.is_none()) {
            let own = declared_in(&self.source_of(item).at(0));
            (!own.is_empty() || !matches!(item.kind, Kind::MacroCall | Kind::Text)).then_some(())?;
            found.extend(own);
        }
        Some(found)
    }

    fn qualified(&self, usage: &Place, hops: usize) -> Meant {
        let qualifier =
            usage.qualifier().filter(|it| !is_keyword(it.text()) && !starts_a_statement(it.text()));
        let first =
            std::iter::successors(qualifier.clone(), |it| it.qualifier().filter(|_| it.is_qualified()))
                .last();
        if first.is_some_and(|first| is_among(OUTSIDE_NAMESPACES, first.text())) {
            return Meant::Outside;
        }
        let namespace = match &qualifier {
            Some(outer) if outer.binder().is_some() || !self.is_a_namespace(outer) => {
                return match self.named_type(outer, hops + 1).base {
                    Type::Class(class) => self.in_class(&class, usage, hops).unwrap_or(Meant::Outside),
                    Type::Outside(_) => Meant::Outside,
                    Type::Unknown => Meant::Unknown,
                };
            }
            Some(outer) => outer.text(),
            None if matches!(usage.step(-2).text(), ">" | ")")
                && usage.step(-2).span().end == usage.step(-1).span().start =>
            {
                return Meant::Unknown;
            }
            None => "",
        };
        let mut found = self.in_files(usage).unwrap_or_default();
        found.retain(|name| name.namespace().rsplit("::").next() == Some(namespace));
        if found.is_empty() { Meant::Unknown } else { Meant::Declared(found) }
    }

    fn is_a_namespace(&self, name: &Place) -> bool {
        let has_it = |module: &str| module.split("::").any(|own| own == name.text());
        let is_a_class = self.in_files(name).is_some_and(|found| !found.is_empty());
        !is_a_class
            && (self.lookup.includes.closure(name.file()).has_namespace(name.text())
                || name.file().items.iter().any(|it| has_it(&it.module)))
    }

    fn member(&self, usage: &Place, hops: usize) -> Meant {
        match self.receiver(usage, hops) {
            Type::Class(class) => self.in_class(&class, usage, hops).unwrap_or(Meant::Member),
            Type::Outside(_) => Meant::Outside,
            Type::Unknown => Meant::Member,
        }
    }
}
