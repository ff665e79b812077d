//! Removes a definition that looks dead.

use fastrand::Rng;

use super::drop_spent_imports;
use crate::model::*;

/// The item goes to a module whose files are discarded, so that stale code can still spell it.
pub fn make(before: &Program, is_careful: bool, rng: &mut Rng) -> Option<(Program, Option<&'static str>)> {
    let slip_of = |item: &Item| {
        let uses = before.items().flat_map(|(_, user)| user.uses()).filter(|used| used.target == item.id);
        let routes: Vec<Route> = uses.map(|used| used.route).collect();
        let mut imports = before.present().flat_map(|(_, module)| &module.imports);
        let has_a_namesake = before.items().any(|(_, other)| other.name == item.name && other.id != item.id);
        match routes.as_slice() {
            [] if item.is_active() => Some("it has an effect"),
            [] => imports.any(|import| import.taken == Taken::Name(item.name)).then_some("it is imported"),
            _ if routes.iter().all(|route| matches!(route, Route::Text(_))) => Some("a string names it"),
            _ if has_a_namesake => Some("it has a namesake"),
            _ => Some("it is used"),
        }
    };
    let named = before.items().filter(|(_, item)| item.kind.is_named());
    let candidates: Vec<_> = named.map(|(home, item)| (home, item, slip_of(item))).collect();
    // Each slip is as likely as another, however many items allow it.
    let slips: std::collections::BTreeSet<_> = candidates.iter().filter_map(|(.., slip)| *slip).collect();
    let slip = if is_careful { None } else { Some(rng.choice(slips)?) };
    let (home, item, _) = rng.choice(candidates.into_iter().filter(|it| it.2 == slip).collect::<Vec<_>>())?;

    let mut after = before.clone();
    after.modules[home].items.retain(|other| other.id != item.id);
    let discarded = Module::new(DISCARDED, Some(FOLDERS[0]), 0);
    after.modules.push(Module { rank: None, items: vec![item.clone()], ..discarded });
    drop_spent_imports(before, &mut after, home);
    Some((after, slip))
}
