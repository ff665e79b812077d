//! `hook install`, `hook uninstall` and `hook pre-push`.

use std::io::{self, IsTerminal, Read};

use super::{Outcome, chain_settings};
use crate::chain::judge::options::Options;
use crate::chain::judge::verifier::Verifier;
use crate::cli::options::{BASE, REQUIRE, SKIP_PASSED};
use crate::cli::settings::Settings;
use crate::error::{Context, Error, Result};
use crate::git::hook::Hook;
use crate::push::{Push, Update};
use crate::report::console::{self, Palette};
use crate::report::progress::Progress;
use crate::report::refusal;
use crate::text;

pub fn install(settings: &Settings) -> Result<Outcome> {
    let hook = Hook::find(settings.repository)?;
    hook.install()?;
    console::print(&format!("installed {}\n", text::line(hook.path.display()))).map(|()| Outcome::Holds)
}

pub fn uninstall(settings: &Settings) -> Result<Outcome> {
    let hook = Hook::find(settings.repository)?;
    let done = if hook.uninstall()? { "removed" } else { "already absent:" };
    console::print(&format!("{done} {}\n", text::line(hook.path.display()))).map(|()| Outcome::Holds)
}

pub fn pre_push(settings: &Settings) -> Result<Outcome> {
    let outcome = verify_push(settings).map_err(|error| error.hint(refusal::BYPASS))?;
    if outcome == Outcome::DoesNotHold {
        console::say(&format!("hint: {}", refusal::BYPASS));
    }
    Ok(outcome)
}

fn verify_push(settings: &Settings) -> Result<Outcome> {
    let repository = settings.repository;
    let updates = read_updates(settings)?;
    let remote =
        settings.invocation.operands.first().cloned().or_else(|| std::env::var_os("PRE_COMMIT_REMOTE_NAME"));
    let remote = remote.map_or("origin".into(), |name| name.to_string_lossy().into_owned());
    let push = Push::new(
        repository,
        &remote,
        settings.text(&BASE)?,
        settings.globs(&REQUIRE)?,
        chain_settings::merges(settings)?,
    )?;

    let mut all_hold = true;
    for update in &updates {
        let about = |error: Error| error.hint(format!("this stops the push to {}", update.remote_ref));
        let Some(range) = push.chain(update).map_err(about)? else { continue };
        // Read only now, so that a broken setting cannot stop a push that is no chain.
        let (mut options, colour) =
            (Options { warns: false, ..chain_settings::options(settings)? }, settings.colour()?);
        options.pace.skip_passed = settings.boolean(&SKIP_PASSED)?.unwrap_or(true);
        let chain = Verifier::new(repository, options)?.verify(range, &mut Progress::new(colour))?;
        if !chain.passed() {
            console::say(&refusal::render(&chain, Palette::new(colour, &io::stderr())));
            all_hold = false;
        }
    }
    Ok(Outcome::of(all_hold))
}

fn read_updates(settings: &Settings) -> Result<Vec<Update>> {
    let (mut stdin, mut input) = (io::stdin(), Vec::new());
    if !stdin.is_terminal() {
        stdin.read_to_end(&mut input).context(|| "cannot read the hook's input".into())?;
    }
    let mut updates = Update::parse_all(&input)?;
    if updates.is_empty() {
        updates.extend(Update::from_pre_commit(settings.repository)?);
    }
    if updates.is_empty() && stdin.is_terminal() {
        return Err(Error::new(
            "`hook pre-push` reads what git sends to a hook, but its input is a terminal",
        )
        .hint("run `git verify-chain` to verify a branch; in lefthook, set `use_stdin: true`"));
    }
    Ok(updates)
}
