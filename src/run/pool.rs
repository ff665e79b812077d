//! The worker pool.

use std::thread;

use crate::error::{Context, Result};

/// The prover recurses as deep as its nesting limit. Only the pages that it touches cost memory.
const STACK_BYTES: usize = 128 << 20;

pub enum Event<R> {
    /// A worker took the task at this index.
    Started(usize),
    Finished(usize, R),
}

/// Works through `tasks` in order, `jobs` at a time, and reports on the calling thread.
///
/// No task starts once `stopped` is true; those tasks produce no event.
pub fn run<T: Sync, R: Send>(
    tasks: &[T],
    jobs: usize,
    stopped: impl Fn() -> bool + Sync,
    work: impl Fn(&T) -> R + Sync,
    mut observe: impl FnMut(Event<R>),
) -> Result<()> {
    let (task_sender, task_queue) = crossbeam_channel::unbounded();
    let (event_sender, events) = crossbeam_channel::unbounded();
    for task in tasks.iter().enumerate() {
        let _ = task_sender.send(task);
    }
    drop(task_sender);

    thread::scope(|scope| {
        for started in 0..jobs.max(1).min(tasks.len()) {
            let (events, task_queue, stopped, work) = (event_sender.clone(), &task_queue, &stopped, &work);
            let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                for (index, task) in task_queue.iter().take_while(|_| !stopped()) {
                    let _ = events.send(Event::Started(index));
                    let _ = events.send(Event::Finished(index, work(task)));
                }
            });
            // Fewer workers than asked for will still finish.
            if started == 0 {
                worker.context(|| "cannot start a worker thread".into())?;
            }
        }
        drop(event_sender);
        events.into_iter().for_each(&mut observe);
        Ok(())
    })
}

/// `work` of each task, in the order of the tasks.
pub fn map<T: Sync, R: Send>(tasks: &[T], jobs: usize, work: impl Fn(&T) -> R + Sync) -> Result<Vec<R>> {
    let mut results: Vec<Option<R>> = tasks.iter().map(|_| None).collect();
    run(
        tasks,
        jobs,
        || false,
        work,
        |event| {
            if let Event::Finished(index, result) = event {
                results[index] = Some(result);
            }
        },
    )?;
    Ok(results.into_iter().flatten().collect())
}

/// Does `work` here and `chore` on another thread, if one can be started.
pub fn meanwhile<S: Send, R>(chore: impl FnOnce() -> S + Send, work: impl FnOnce() -> R) -> R {
    thread::scope(|scope| {
        let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, chore);
        work()
    })
}

/// Does `work` here, and meanwhile as many of `chores` on one other thread as there is time for.
pub fn beside<T: Sync, R>(chores: &[T], do_chore: impl Fn(&T) + Sync, work: impl FnOnce() -> R) -> R {
    let (at_work, end) = crossbeam_channel::bounded::<()>(0);
    let is_wanted = || end.try_recv().is_err_and(|error| error.is_empty());
    let work = move || {
        // It is dropped when `work` ends, also by a panic.
        let _at_work = at_work;
        work()
    };
    meanwhile(|| chores.iter().take_while(|_| is_wanted()).for_each(&do_chore), work)
}

pub fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}
