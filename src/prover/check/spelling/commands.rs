//! A command may take code by a place that it only implies, and must still take that code.

use super::super::checker::Checker;
use super::super::world::Spot;
use crate::prover::findings::Side;
use crate::prover::model::{ItemRef, Naming, Unit};
use crate::prover::paths::{self, TreePath};
use crate::prover::project::commands::{Command, commands_in, may_have_commands};
use crate::prover::project::is_vendored;

impl Checker<'_> {
    pub(super) fn check_commands(&self) {
        let is_concerned = |(from, _): &(&TreePath, &TreePath)| {
            self.profile(from).is_some_and(|it| {
                it.naming == Naming::Freely && it.headers.is_none() && !it.names_files_after_types
            })
        };
        let moves: Vec<_> = self.map.renames().chain(self.flows()).filter(is_concerned).collect();
        if moves.is_empty() {
            return;
        }
        for (script, commands) in
            self.after.side.scan(|it| may_have_commands(it) && !is_vendored(it), commands_in)
        {
            let mut pairs = commands.iter().flat_map(|command| moves.iter().map(move |own| (command, own)));
            if let Some((_, (from, to))) =
                pairs.find(|(command, (from, to))| self.loses(script, command, [from, to]))
            {
                let reason = format!(
                    "a command here may take {from} without naming it, and not {to}, which got its code"
                );
                self.doubt(Spot::file(Side::After, script), reason);
            }
        }
    }

    /// Whether the command no longer takes some code that went from one file to another.
    fn loses(&self, script: &str, command: &Command, [from, to]: [&TreePath; 2]) -> bool {
        let Ok(file) = self.before.side.file(from) else { return false };
        let took = |is_it: fn(&ItemRef) -> bool| {
            file.all_items()
                .filter(is_it)
                .any(|item| self.map.items.after(&item).is_some_and(|now| now.file.path == *to))
        };
        let ([old, new], is_a_package) =
            ([from, to].map(|path| paths::folder(path)), file.profile.unit == Unit::Folder);
        // A script may change its folder, and a workflow starts at the top.
        let has_left = || {
            let (earlier, goes_nowhere) =
                (self.map.earlier_path(&script.into()), !self.after.side.spells(script, "cd"));
            let is_there = |script: &str, folder: &str| {
                paths::folder(script) == folder || (folder.is_empty() && script.starts_with('.'))
            };
            goes_nowhere && earlier.is_some_and(|earlier| is_there(&earlier, old)) && !is_there(script, new)
        };
        let is_main = |item: &ItemRef| item.word() == "main";
        match command {
            Command::BuildHere => is_a_package && took(is_main) && has_left(),
            Command::TestHere => is_a_package && took(|item| item.word().starts_with("Test")) && has_left(),
            Command::BuildFile(name) => is_a_package && paths::name(from) == name && old == new,
            Command::Run(name) => {
                is_a_package && paths::name(old) == name && paths::name(new) != name && took(is_main)
            }
            Command::TestSources => {
                let is_a_source = |path: &str| path.split('/').any(|folder| folder == "src");
                !is_a_package
                    && is_a_source(from)
                    && !is_a_source(to)
                    && took(|item| says!(item.bytes(), r"(?-u)#\[(\w+::)?test\b"))
            }
        }
    }
}
