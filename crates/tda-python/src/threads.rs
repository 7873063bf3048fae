//! Work without the GIL: on the caller's thread, or on a pool that Ctrl-C can stop.
//!
//! Nothing here may reach rayon's global pool. Its threads do not survive a fork, so a worker of
//! `multiprocessing` would wait on them for ever.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result, ensure};
use crate::options::Options;

const MAX_THREADS: usize = 4096;

/// How often the caller's thread looks for a signal while the pool works.
const POLL: Duration = Duration::from_millis(50);

/// Turns a panic into an error.
#[inline]
pub(crate) fn guarded<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(step)).unwrap_or_else(|_| {
        Err(Error::value("tda failed on this input; please report it as a bug"))
    })
}

/// Runs a job that uses no rayon on this thread.
#[inline]
pub(crate) fn detached<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    py.detach(|| guarded(job))
}

/// The `threads` option: a number, or else all cores.
#[derive(Clone, Copy, Default)]
pub(crate) struct Threads(Option<usize>);

/// Tells a batch that its caller has been interrupted.
#[derive(Default)]
pub(crate) struct Stop(AtomicBool);

impl Threads {
    #[inline]
    pub(crate) fn take(options: &mut Options) -> Result<Self> {
        let count = options.get("threads")?;
        let is_valid = count.is_none_or(|count| (1..=MAX_THREADS).contains(&count));
        ensure!(is_valid, "threads must be from 1 to {MAX_THREADS}, or None for all cores");
        Ok(Self(count))
    }

    /// A call that names its threads gets its own. The GIL keeps a fork out of the lock.
    fn pool(self, _attached: Python<'_>) -> Result<Arc<ThreadPool>> {
        static SHARED: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
        let build = |count| {
            let pool = ThreadPoolBuilder::new().num_threads(count).build();
            pool.map(Arc::new).map_err(|error| Error::from(std::io::Error::other(error)))
        };
        if let Some(count) = self.0 {
            return build(count);
        }
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        match &*shared {
            Some((process, pool)) if *process == std::process::id() => Ok(pool.clone()),
            _ => {
                let pool = build(0)?;
                // Dropping a parent's pool would signal threads that this process does not have.
                std::mem::forget(shared.replace((std::process::id(), pool.clone())));
                Ok(pool)
            }
        }
    }

    /// Runs `job` on the pool. On Ctrl-C it is told to stop, and the exception is raised once it has.
    pub(crate) fn run<T: Send>(
        self,
        py: Python<'_>,
        job: impl FnOnce(&Stop) -> Result<T> + Send,
    ) -> Result<T> {
        let (pool, stop) = (self.pool(py)?, &Stop::default());
        py.detach(|| {
            let (sender, receiver) = mpsc::channel();
            pool.in_place_scope(|scope| {
                scope.spawn(move |_| drop(sender.send(guarded(|| job(stop)))));
                loop {
                    if let Ok(result) = receiver.recv_timeout(POLL) {
                        return result;
                    }
                    if let Err(signal) = Python::attach(|py| py.check_signals()) {
                        stop.0.store(true, Ordering::Relaxed);
                        return Err(signal.into());
                    }
                }
            })
        })
    }

    /// `job` of each input, in order. The first one that fails is the error, with its number.
    pub(crate) fn map<T: Sync, R: Send>(
        self,
        py: Python<'_>,
        inputs: &[T],
        job: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        self.run(py, |stop| {
            let each = inputs.par_iter().map(|input| stop.check().and_then(|()| job(input)));
            let results: Vec<_> = each.collect();
            let numbered =
                |(index, result): (usize, Result<R>)| result.map_err(|e| e.in_batch(index));
            results.into_iter().enumerate().map(numbered).collect()
        })
    }
}

impl Stop {
    /// Fails once the caller has been interrupted. The job's result is then dropped.
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(!self.0.load(Ordering::Relaxed), "the batch was stopped");
        Ok(())
    }
}
