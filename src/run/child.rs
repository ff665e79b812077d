//! Runs one child in its own process group, and leaves nothing of that group behind.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

use super::output::Tail;

/// How a group is ended: each signal, and how long the child then has.
/// SIGINT comes first because it alone makes Python run its `finally` blocks.
const ESCALATION: [(Signal, Duration); 2] =
    [(Signal::INT, Duration::from_secs(3)), (Signal::TERM, Duration::from_secs(1))];
/// The longest that a timeout, a cancellation or an exit with open pipes goes unnoticed.
const TICK: Duration = Duration::from_millis(20);
const CHUNK_BYTES: usize = 64 * 1024;
/// A pipe holds at most 1 MiB, so anything past that was written after the child's exit.
const CHUNKS_AFTER_EXIT: usize = 17;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut(Duration),
    Cancelled,
}

impl Ending {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }

    /// Completes a sentence about the child.
    pub fn describe(self) -> String {
        match self {
            Self::TimedOut(limit) => format!("timed out after {} s", limit.as_secs_f64()),
            Self::Cancelled => "was cancelled".to_owned(),
            Self::Exited(status) => match status.signal() {
                Some(signal) => format!("was ended by signal {signal}"),
                None => format!("exited {}", status.code().unwrap_or_default()),
            },
        }
    }
}

pub struct Finished {
    pub ending: Ending,
    /// The last lines of stdout and then stderr, as raw text.
    pub tail: String,
    pub elapsed: Duration,
}

pub struct Limits<'a> {
    pub timeout: Option<Duration>,
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

/// Runs `command` with no input, and shows `on_output` each piece of its output.
pub fn run(
    command: &mut Command,
    limits: &Limits,
    mut on_output: impl FnMut(Stream, &[u8]),
) -> io::Result<Finished> {
    let started = Instant::now();
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn()?;
    let group = Pid::from_child(&child);
    let pipes = [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)];
    let mut streams = Streams {
        pipes: pipes.map(|pipe| pipe.map(File::from)),
        tails: Default::default(),
        buffer: vec![0; CHUNK_BYTES],
        on_output: &mut on_output,
    };

    let cut_short = supervise(group, &mut streams, limits, started);
    // The leader is not reaped yet, so its id cannot have gone to another group.
    let _ = kill_process_group(group, Signal::KILL);
    let _ = child.kill();
    let status = child.wait()?;
    for _ in 0..CHUNKS_AFTER_EXIT {
        if !streams.pump(Duration::ZERO)? {
            break;
        }
    }
    let [stdout, stderr] = streams.tails;
    Ok(Finished {
        ending: cut_short?.unwrap_or(Ending::Exited(status)),
        tail: stdout.followed_by(&stderr),
        elapsed: started.elapsed(),
    })
}

/// Returns when the leader has exited, or has had its chance to. Says why if it was cut short.
fn supervise(
    group: Pid,
    streams: &mut Streams,
    limits: &Limits,
    started: Instant,
) -> io::Result<Option<Ending>> {
    let overdue = || limits.timeout.filter(|timeout| started.elapsed() >= *timeout);
    if wait_for_exit(group, streams, || (limits.cancelled)() || overdue().is_some())? {
        return Ok(None);
    }
    let ending = overdue().map_or(Ending::Cancelled, Ending::TimedOut);
    for (signal, grace) in ESCALATION {
        let _ = kill_process_group(group, signal);
        let signalled = Instant::now();
        if wait_for_exit(group, streams, || signalled.elapsed() >= grace)? {
            break;
        }
    }
    Ok(Some(ending))
}

/// Watches the process and not its pipes, which a background child may hold open.
fn wait_for_exit(leader: Pid, streams: &mut Streams, give_up: impl Fn() -> bool) -> io::Result<bool> {
    let without_reaping = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    // Pipes close a moment before the exit shows, so the first pauses are short.
    let mut pause = Duration::from_micros(50);
    while waitid(WaitId::Pid(leader), without_reaping)?.is_none() {
        if give_up() {
            return Ok(false);
        }
        if streams.pipes.iter().any(Option::is_some) {
            streams.pump(TICK)?;
        } else {
            std::thread::sleep(pause);
            pause = (pause * 2).min(TICK);
        }
    }
    Ok(true)
}

/// Standard output, then standard error.
struct Streams<'a> {
    pipes: [Option<File>; 2],
    tails: [Tail; 2],
    buffer: Vec<u8>,
    on_output: &'a mut dyn FnMut(Stream, &[u8]),
}

impl Streams<'_> {
    /// Reads once from each pipe that is ready within `patience`. False if none was.
    fn pump(&mut self, patience: Duration) -> io::Result<bool> {
        let open: Vec<usize> = (0..2).filter(|index| self.pipes[*index].is_some()).collect();
        let mut polled: Vec<PollFd> =
            self.pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        match poll(&mut polled, Timespec::try_from(patience).ok().as_ref()) {
            Err(Errno::INTR) => return Ok(true),
            outcome => outcome?,
        };
        let ready = open.into_iter().zip(polled).filter(|(_, pipe)| !pipe.revents().is_empty());
        let ready: Vec<usize> = ready.map(|(index, _)| index).collect();
        for &index in &ready {
            let Some(pipe) = &mut self.pipes[index] else { continue };
            let length = pipe.read(&mut self.buffer)?;
            if length == 0 {
                self.pipes[index] = None;
            } else {
                (self.on_output)([Stream::Out, Stream::Err][index], &self.buffer[..length]);
            }
            self.tails[index].push(&self.buffer[..length]);
        }
        Ok(!ready.is_empty())
    }
}
