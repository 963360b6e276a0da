//! Fills a store through its own writer, since running this many commands is the soak's job.

use chrono::{TimeDelta, Utc};
use shellkeep::model::{Chunk, Record, RunId, Savings, Status};
use shellkeep::store::{Sent, Store, Writer};

use crate::harness::Scratch;

/// Stores a run a second up to now, the oldest first, each with the output that `output` gives for its number.
pub fn fill(scratch: &Scratch, runs: i64, mut output: impl FnMut(i64) -> String) {
    shellkeep::sys::make_private_folder(&scratch.state).unwrap();
    let mut writer = Store::at(&scratch.state.join("history.db")).open().unwrap();
    let first = Utc::now() - TimeDelta::seconds(runs + 60);
    for number in 0..runs {
        let output = output(number);
        let (chunk, started_at) = (Chunk::whole(output.as_bytes()), first + TimeDelta::seconds(number));
        let record = Record {
            id: RunId::first_at(started_at),
            command: format!("cargo test module_{}", number % 97),
            directory: match number {
                0 => scratch.project.join("oldest"),
                _ if number % 2 == 0 => scratch.project.join(format!("crate{}", number % 20)),
                _ => scratch.home.clone(),
            },
            shell: "bash".into(),
            session: "benchmark".into(),
            status: if number % 10 == 0 { Status::Failed } else { Status::Completed },
            exit_code: Some(i32::from(number % 10 == 0)),
            started_at,
            ended_at: Some(started_at),
            ..Record::default()
        };
        let savings = Savings { raw_bytes: chunk.end(), shown_bytes: 60, fetched_bytes: 0 };
        writer.add_delivery(record.id, savings, Some(&Sent::now("test result: ok. 8 passed".into(), true))).unwrap();
        writer.add_run(&record, &chunk).unwrap();
        if number % 50 == 0 {
            writer.commit().unwrap();
        }
    }
    while writer.batch(Writer::index).unwrap() {}
    writer.shrink_log().unwrap();
}

/// The sizes of the output, of its compressed form and of its signatures.
pub fn print_sizes(scratch: &Scratch) {
    let database = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
    let megabytes =
        |sum: &str| database.query_row(&format!("SELECT {sum}"), [], |row| row.get::<_, f64>(0)).unwrap() / 1e6;
    println!(
        "{} runs: {:.0} MB of output, {:.0} MB compressed, {:.0} MB of signatures, in a file of {:.0} MB",
        megabytes("count(*) * 1e6 FROM runs"),
        megabytes("sum(bytes) FROM runs"),
        megabytes("sum(length(data)) FROM chunks"),
        megabytes("sum(pgsize) FROM dbstat WHERE name = 'signatures'"),
        megabytes("sum(pgsize) FROM dbstat"),
    );
}

/// Seeded, so that every run of a benchmark has the same text.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    /// Lines of random letters and digits, which hardly compress.
    pub fn noise(&mut self, bytes: usize) -> String {
        let letters = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
        (1..=bytes).map(|at| if at % 77 == 0 { '\n' } else { letters[self.below(letters.len())].into() }).collect()
    }
}
