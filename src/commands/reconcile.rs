//! `reconcile`: whether what was approved is what landed.

use std::io;

use super::Outcome;
use crate::cli::options::{ALLOW_REWRITTEN, APPROVED, EXACT, EXCLUDED, SINCE, TARGET, TEXT_OR_JSON};
use crate::cli::settings::Settings;
use crate::error::{Error, Result};
use crate::landing::claim::{Claim, Series};
use crate::landing::reconcile::reconcile;
use crate::report::console::{self, Palette};
use crate::report::landing;

pub fn run(settings: &Settings) -> Result<Outcome> {
    let (repository, invocation) = (settings.repository, settings.invocation);
    let name = invocation
        .value(&TARGET)
        .ok_or_else(|| Error::new("there is no target").hint("pass --target REF"))?;
    let target = repository.resolve_preferring_a_branch(name)?;
    let [approved, excluded] =
        [&APPROVED, &EXCLUDED].map(|flag| Series::named(repository, invocation.values(flag)));
    let since = invocation
        .value(&SINCE)
        .map(|name| repository.check_unambiguous(name).and_then(|()| repository.resolve(name)))
        .transpose()?;
    let mut claim = Claim::new(repository, approved?, excluded?, since)?;
    claim.allows_rewritten = settings.boolean(&ALLOW_REWRITTEN)?.unwrap_or(false);
    claim.is_exact = settings.boolean(&EXACT)?.unwrap_or(false);

    let found = reconcile(repository, &claim, target)?;
    console::print(&match settings.choice(&TEXT_OR_JSON)? {
        Some("json") => landing::reconciliation_json(&found),
        _ => {
            console::fitted(landing::reconciliation(&found, Palette::new(settings.colour()?, &io::stdout())))
        }
    })?;
    if found.gate().is_none() {
        console::say(
            "hint: delete no branch yet; land what is missing, or take the intruders out, and reconcile again",
        );
    }
    Ok(Outcome::of(found.gate().is_some()))
}
