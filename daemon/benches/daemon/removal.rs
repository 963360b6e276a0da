//! Eviction at the default size of 2 GiB, and deleting, with calls going on.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::harness::{Scratch, write};
use crate::measure::field;
use crate::stored::{Dice, fill, print_sizes};

const RUN_BYTES: usize = 200_000;
const RUNS: i64 = 10_100;
const CAP: u64 = 2 << 30;

pub fn report() {
    let (scratch, mut dice) = (Scratch::new(), Dice(1));
    fill(&scratch, RUNS, |_| dice.noise(RUN_BYTES));
    print_sizes(&scratch);
    write(&scratch.project.join("log"), dice.noise(RUN_BYTES));
    let size = || scratch.state.join("history.db").metadata().unwrap().len();
    let wait_for_size =
        |bytes: u64| (0..).take_while(|_| size() > bytes).for_each(|_| sleep(Duration::from_millis(20)));
    let delete = |arguments: &[&str]| assert_eq!(scratch.cli(&[&["history", "--delete"], arguments].concat()).code, 0);
    scratch.cli(&["run", "true"]);
    wait_for_size(CAP);

    println!("{:34} seconds  runs removed  MB written  largest file, log MB  slowest call, refusal", "");
    measure(&scratch, "calls alone", || sleep(Duration::from_secs(10)));
    measure(&scratch, "2,000 more runs of 200 KB", || {
        let mut client = scratch.connect(&[]);
        (0..2000).for_each(|_| _ = (client.run("cat log").ok(), sleep(Duration::from_millis(10))));
    });
    measure(&scratch, "the size lowered by a tenth", || {
        scratch.settings(&format!("[history]\nmax_bytes = {}", CAP / 10 * 9));
        wait_for_size(CAP / 10 * 9);
    });
    scratch.settings("");
    let old = scratch.json(&["history", "--json", "-n", "1", "--older-than", "30m"])[0]["executionId"].clone();
    measure(&scratch, "--delete, one run", || delete(&[old.as_str().unwrap()]));
    measure(&scratch, "--delete, the failed tenth", || delete(&["--status", "failed"]));
    measure(&scratch, "--delete --all", || delete(&["--all"]));
}

/// Does the work while a client makes a call every 50 ms. Each fourth is refused, and so waits for the store.
fn measure(scratch: &Scratch, what: &str, work: impl FnOnce()) {
    let (daemon, is_done) = (scratch.daemon_pid(), AtomicBool::new(false));
    let database = rusqlite::Connection::open(scratch.state.join("history.db")).unwrap();
    let removed = || database.query_row("SELECT count(*) FROM removed", [], |row| row.get::<_, i64>(0)).unwrap();
    let (began, written, removed_before) = (Instant::now(), field(daemon, "io", "wchar"), removed());
    let (largest, slowest) = std::thread::scope(|scope| {
        let caller = scope.spawn(|| {
            let (mut client, mut largest, mut slowest) =
                (scratch.connect(&["--deny", "rm"]), [0; 2], [Duration::ZERO; 2]);
            for number in (0..).take_while(|number| *number < 2 || !is_done.load(Ordering::Relaxed)) {
                let (is_refused, began) = (number % 4 == 1, Instant::now());
                assert_eq!(
                    client.run(if is_refused { "rm x" } else { "echo hi" }).lacks("history").is_error,
                    is_refused
                );
                slowest[usize::from(is_refused)] = slowest[usize::from(is_refused)].max(began.elapsed());
                for (largest, file) in largest.iter_mut().zip(["history.db", "history.db-wal"]) {
                    *largest = (scratch.state.join(file).metadata().unwrap().len() / 1_000_000).max(*largest);
                }
                sleep(Duration::from_millis(50));
            }
            (largest, slowest)
        });
        work();
        print!("{what:34} {:7.2}", began.elapsed().as_secs_f64());
        is_done.store(true, Ordering::Relaxed);
        caller.join().unwrap()
    });
    sleep(Duration::from_secs(2));
    let written = (field(daemon, "io", "wchar") - written) as f64 / 1e6;
    println!(" {:13} {written:11.1}  {largest:4?} {slowest:12.0?}", removed() - removed_before);
}
