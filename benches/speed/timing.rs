//! Times contenders in turns, so that a noisy machine slows them all alike.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// A race ends after this many rounds, or after this long with at least `ROUNDS_MIN`.
const ROUNDS: usize = 200;
const ROUNDS_MIN: usize = 5;
const PATIENCE: Duration = Duration::from_secs(4);

/// Returns how long one run took.
type Contender<'a> = Box<dyn FnMut() -> Duration + 'a>;

/// The first contender is the yardstick for the others.
#[derive(Default)]
pub struct Race<'a>(Vec<(String, Contender<'a>)>);

impl<'a> Race<'a> {
    pub fn add(&mut self, name: &str, contender: impl FnMut() -> Duration + 'a) -> &mut Self {
        self.0.push((name.to_owned(), Box::new(contender)));
        self
    }

    /// Prints each median. The first round only warms the caches.
    pub fn run(&mut self) {
        let mut round = || self.0.iter_mut().map(|(_, contender)| contender()).collect::<Vec<_>>();
        round();
        let (started, mut rounds) = (Instant::now(), Vec::new());
        while rounds.len() < ROUNDS_MIN || (rounds.len() < ROUNDS && started.elapsed() < PATIENCE) {
            rounds.push(round());
        }
        let median = |index: usize| percentile(rounds.iter().map(|round| round[index]).collect(), 50);
        self.0.iter().enumerate().for_each(|(index, (name, _))| report(name, median(index), median(0)));
    }
}

pub fn report(name: &str, took: Duration, yardstick: Duration) {
    println!("  {name:<44}{:>10.2} ms{:>10.2} ×", took.as_secs_f64() * 1e3, took.div_duration_f64(yardstick));
}

pub fn percentile(mut times: Vec<Duration>, percent: usize) -> Duration {
    times.sort();
    times[(times.len() - 1) * percent / 100]
}

/// A command that fails measures nothing, so only the given exit codes pass.
#[track_caller]
pub fn time(command: &mut Command, exits: &[i32]) -> Duration {
    let started = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
    let took = started.elapsed();
    assert!(status.code().is_some_and(|code| exits.contains(&code)), "{command:?}: {status}");
    took
}
