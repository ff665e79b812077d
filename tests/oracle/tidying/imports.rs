//! Removes an import, or reaches a name in another way.

use fastrand::Rng;

use super::drop_spent_imports;
use crate::model::*;

type Tidied = Option<(Program, Option<&'static str>)>;

/// Gives some modules an import to lose, unless that is an error.
pub fn with_unused_imports(mut program: Program, rng: &mut Rng) -> Program {
    for user in (0..program.modules.len()).filter(|_| program.features.scope != Scope::Folder) {
        let is_free = |(home, item): &(ModuleId, &Item)| {
            *home < user
                && program.modules[*home].folder.is_some()
                && item.kind.is_named()
                && item.access == Access::Public
                && program.origin(user, item.name).is_none()
        };
        let free: Vec<_> = program.items().filter(is_free).map(|(home, item)| (home, item.name)).collect();
        if let Some((home, name)) = rng.choice(free).filter(|_| rng.bool()) {
            let is_by_name = program.features.scope == Scope::Module && rng.bool();
            program
                .import(user, Import::new(home, if is_by_name { Taken::Name(name) } else { Taken::Module }));
        }
    }
    program
}

pub fn make(before: &Program, is_careful: bool, rng: &mut Rng) -> Tidied {
    let ways: [fn(&Program, bool, &mut Rng) -> Tidied; 2] =
        if rng.bool() { [remove, respell] } else { [respell, remove] };
    ways.into_iter().find_map(|way| way(before, is_careful, rng))
}

fn remove(before: &Program, is_careful: bool, rng: &mut Rng) -> Tidied {
    let slip_of = |user: ModuleId, import: Import| match import.taken {
        Taken::Nothing => Some("it is there for its effect"),
        _ if import.is_exported => Some("it is passed on"),
        _ => before.needs(user, import).then_some("it is needed"),
    };
    let all = before.present().flat_map(|(user, module)| {
        module.imports.iter().map(move |import| (user, *import, slip_of(user, *import)))
    });
    let (user, import, slip) =
        rng.choice(all.filter(|it| it.2.is_none() == is_careful).collect::<Vec<_>>())?;
    let mut after = before.clone();
    after.modules[user].imports.retain(|other| *other != import);
    Some((after, slip))
}

/// A bare name is qualified or imported by itself, and a qualified one becomes bare.
fn respell(before: &Program, is_careful: bool, rng: &mut Rng) -> Tidied {
    let mut ways = Vec::new();
    for (user, module) in before.present().filter(|_| before.features.scope == Scope::Module) {
        for used in module.uses().filter(|used| !matches!(used.route, Route::Text(_))) {
            let (home, target) = before.find(used.target);
            let offers_it = |(from, item): &(ModuleId, &Item)| {
                ![home, *from].contains(&user)
                    && before.modules[*from].folder.is_some()
                    && (item.name, item.access) == (target.name, Access::Public)
            };
            for (from, _) in before.items().filter(offers_it) {
                let copies = (target.kind == Kind::Variable).then_some("it is a variable");
                ways.push((user, used, from, if from == home { copies } else { Some("it is a namesake") }));
            }
        }
    }
    ways.retain(|way| way.3.is_none() == is_careful);
    let (user, used, from, slip) = rng.choice(ways)?;

    let mut after = before.clone();
    let is_globbed = |import: &Import| import.taken == Taken::Glob && import.from == from;
    let name = before.find(used.target).1.name;
    let route = if used.route == Route::Bare && before.modules[user].imports.iter().any(is_globbed) {
        after.import(user, Import::new(from, Taken::Name(name)));
        // The other names of the glob are forgotten, as often as not.
        after.modules[user].imports.retain(|import| is_careful || !is_globbed(import));
        Route::Bare
    } else {
        after.reach(user, from, name, used.route != Route::Bare)
    };
    let uses = after.modules[user].items.iter_mut().flat_map(Item::uses_mut);
    uses.filter(|other| **other == used).for_each(|other| other.route = route);
    drop_spent_imports(before, &mut after, user);
    Some((after, slip))
}
