//! The counts with which a survey ends.

use std::collections::BTreeMap;
use std::process::ExitCode;

use crate::note;

pub(super) enum Outcome {
    /// With the class, if the command gives one.
    Done(Option<String>),
    /// With the input's name and the cause.
    Failed(String),
}

#[derive(Default)]
pub(super) struct Tally {
    inputs: u64,
    classes: BTreeMap<String, u64>,
    failures: u64,
    first_failure: Option<String>,
}

impl Tally {
    pub(super) fn inputs(&self) -> u64 {
        self.inputs
    }

    pub(super) fn add(&mut self, outcome: &Outcome) {
        self.inputs += 1;
        match outcome {
            Outcome::Done(None) => {}
            Outcome::Done(Some(class)) => *self.classes.entry(class.clone()).or_default() += 1,
            Outcome::Failed(cause) => {
                self.failures += 1;
                self.first_failure.get_or_insert_with(|| cause.clone());
            }
        }
    }

    /// Prints the counts on standard error, and gives the exit status.
    pub(super) fn report(&self, passed_over: usize) -> ExitCode {
        if passed_over > 0 {
            note(&format!(
                "passed over {passed_over} other file(s) in folders; name one to read it"
            ));
        }
        if self.inputs != 1 {
            let count = |(class, count): (&String, &u64)| match class.parse::<i64>() {
                Ok(_) => format!("{count} of class {class}, "),
                Err(_) => format!("{count} {class}, "),
            };
            let classes: String = self.classes.iter().map(count).collect();
            note(&format!("{} inputs: {classes}{} failed", self.inputs, self.failures));
        }
        let Some(cause) = &self.first_failure else { return ExitCode::SUCCESS };
        note(&format!("{}: {cause}", if self.failures == 1 { "error" } else { "first error" }));
        ExitCode::FAILURE
    }
}
