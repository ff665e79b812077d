//! The order of a namespace's names, which code sees when it loops over them.

use std::rc::Rc;

use itertools::Itertools;

use crate::prover::front::objects::{ClassRef, Objects, Sight, Target};
use crate::prover::model::facts::PythonFact;
use crate::prover::model::{Binding, File, ItemRef, Meaning};

/// Whether the code loops over the names of its own scope or of some value.
pub fn loops_over_names(code: &ItemRef) -> bool {
    says!(
        code.bytes(),
        r"(?x-u) (?: \bfor\b[^\n:]*\bin\s+ | \b(?:list|tuple|iter|join|reversed)\( ) (?: (?:list|tuple|dict|enumerate)\( )*
            (?: (?:globals|locals|vars)\( | [\w.()\[\]]+ \.__dict__ )"
    )
}

fn place(item: &ItemRef, previous: Option<&ItemRef>) -> Binding {
    let name = item.word().to_owned();
    let fact = match previous {
        Some(previous) => PythonFact::Follows { name, previous: previous.word().to_owned() },
        None => PythonFact::First(name),
    };
    Binding::within_reach(fact, true)
}

fn is_named(item: &ItemRef) -> bool {
    !item.binds.is_empty() && item.role.is_code()
}

pub fn places_in(module: &Rc<File>) -> Meaning {
    let named = module.all_items().filter(|item| item.parent.is_none() && is_named(item)).collect_vec();
    let previous = [None].into_iter().chain(named.iter().map(Some));
    named.iter().zip(previous).map(|(item, previous)| place(item, previous)).collect()
}

pub fn place_in_its_class(member: &ItemRef) -> Option<Binding> {
    let class = member.parent.filter(|_| is_named(member))?;
    let above = member.file.items.ids_before(member.id).rev().take_while(|id| *id != class);
    let previous = above.map(|id| member.file.item(id)).find(|it| it.parent == Some(class) && is_named(it));
    Some(place(member, previous.as_ref()))
}

/// Whether code may get the names that a class declares, in their order.
pub fn may_be_listed(objects: &Objects, class: &ItemRef) -> bool {
    let is_it = |own: &ClassRef| class.span.contains(&own.span.start) && own.word == class.word();
    objects.classes_in(&class.file).into_iter().find(is_it).is_none_or(|own| {
        objects.probed_itself(&Target::Classes(objects.kin(&own).classes), &[Sight::Fields]).is_some()
    })
}
