//! Makes a wrong verdict small, by deleting parts of both sides for as long as it stays wrong.

use crate::commit::{self, Commit, Comparison, Source, Trial, Verdict};
use crate::languages::Language;
use crate::model::*;

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Item(ItemId),
    /// Each use of the second by the first.
    Uses(ItemId, ItemId),
    /// The steps and terms of an item that use no other.
    Effects(ItemId),
    Import(ModuleId, Import),
    EmptyModule(ModuleId),
}

fn parts([before, after]: &[Program; 2]) -> Vec<Part> {
    let items: Vec<&Item> = before.items().map(|(_, item)| item).collect();
    let whole = items.iter().rev().filter(|item| item.kind != Kind::Main).map(|item| Part::Item(item.id));
    let uses = items.iter().flat_map(|item| item.uses().map(|used| Part::Uses(item.id, used.target)));
    let imports = before
        .present()
        .chain(after.present())
        .flat_map(|(id, module)| module.imports.iter().map(move |import| Part::Import(id, *import)));
    let effects = items.iter().map(|item| Part::Effects(item.id));
    whole
        .chain(uses)
        .chain(effects)
        .chain(imports)
        .chain(before.libraries().map(|(id, _)| Part::EmptyModule(id)))
        .collect()
}

fn without(whole: &Program, part: Part) -> Program {
    let mut program = whole.clone();
    for (id, module) in program.modules.iter_mut().enumerate() {
        module.items.retain(|item| part != Part::Item(item.id));
        for item in &mut module.items {
            let user = item.id;
            let stays = |used: &Use| part != Part::Item(used.target) && part != Part::Uses(user, used.target);
            item.above = item.above.filter(stays);
            item.terms.retain(stays);
            item.steps.retain_mut(|step| step.used().map_or(part != Part::Effects(user), |used| stays(used)));
            item.reads_environment &= part != Part::Effects(user);
        }
        module
            .imports
            .retain(|import| part != Part::Import(id, *import) && part != Part::EmptyModule(import.from));
        module.is_present &= part != Part::EmptyModule(id) || !module.items.is_empty();
    }
    // An import goes with its last use, and with what it names.
    for id in 0..program.modules.len() {
        let is_left_over = |import: &Import| {
            let is_gone = matches!(import.taken, Taken::Name(name) if whole.offered(import.from, name).is_some() && program.offered(import.from, name).is_none());
            is_gone || (!import.is_exported && whole.needs(id, *import) && !program.needs(id, *import))
        };
        program.modules[id].imports =
            program.modules[id].imports.iter().copied().filter(|import| !is_left_over(import)).collect();
    }
    program
}

/// Shrinks a false PASS, or a refusal of a commit whose sides print the same.
///
/// Toolchains are slow to start, so each round tries every part at once, and then every run of those that could go.
pub fn shrink(language: &dyn Language, mut trial: Trial) -> Trial {
    let (is_false, class) = (trial.is_a_false_pass(), trial.verdict.class());
    let is_alike = |verdict: &Verdict| if is_false { verdict.may_pass() } else { verdict.class() == class };
    let still_wrong = |candidates: Vec<Commit>| {
        let mut judged = commit::judge(candidates);
        judged.retain(|(_, verdict)| is_alike(verdict));
        let mut trials = Trial::all(language, judged);
        trials.retain(|trial| {
            if is_false { trial.is_a_false_pass() } else { matches!(trial.comparison, Comparison::Same) }
        });
        trials
    };
    loop {
        let Commit { seed, kind, slip, source, trees } = &trial.commit;
        let (programs, edit) = match source {
            Source::Programs(programs, edit) => (programs, edit),
            Source::Extraction(extraction) => {
                let smaller =
                    extraction.smaller().into_iter().map(|it| Commit::of_extraction(language, *seed, it));
                let size = |trial: &Trial| trial.commit.trees[0].values().map(String::len).sum::<usize>();
                match still_wrong(smaller.collect()).into_iter().min_by_key(size) {
                    Some(smaller) => trial = smaller,
                    None => return trial,
                }
                continue;
            }
        };
        let less = |programs: &[Program; 2], part| {
            let programs = programs.each_ref().map(|program| without(program, part));
            Commit::new(language, (*seed, *kind), *slip, edit.clone(), programs)
        };
        let parts = parts(programs);
        let singles = parts.iter().map(|part| less(programs, *part)).filter(|commit| commit.trees != *trees);
        let viable: Vec<_> =
            still_wrong(singles.collect()).into_iter().map(|trial| trial.commit.trees).collect();
        let spare = parts.into_iter().filter(|part| viable.contains(&less(programs, *part).trees));
        let runs = spare.scan(programs.clone(), |programs, part| {
            let commit = less(programs, part);
            *programs = programs.each_ref().map(|program| without(program, part));
            Some(commit)
        });
        match still_wrong(runs.collect()).pop() {
            Some(smaller) => trial = smaller,
            None => return trial,
        }
    }
}
