//! Timing, and what /proc says of a process.

use std::fs;
use std::time::{Duration, Instant};

/// The median time of each piece of work, taking turns so that all meet the same machine.
pub fn medians<const N: usize>(rounds: usize, pause: Duration, mut works: [&mut dyn FnMut(); N]) -> [Duration; N] {
    let mut times = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (work, times) in works.iter_mut().zip(&mut times) {
            std::thread::sleep(pause);
            let began = Instant::now();
            work();
            times.push(began.elapsed());
        }
    }
    times.map(|mut times| *times.select_nth_unstable(rounds / 2).1)
}

pub fn print_ratio(what: &str, [ours, floor]: [Duration; 2]) {
    println!("{what:44} {:5.2}x  ({ours:.2?} against {floor:.2?})", ours.as_secs_f64() / floor.as_secs_f64());
}

/// The number after `name` in a file such as `status`.
pub fn field(pid: u32, file: &str, name: &str) -> u64 {
    let text = fs::read_to_string(format!("/proc/{pid}/{file}")).unwrap();
    text.lines()
        .find_map(|line| line.strip_prefix(name)?.trim_start_matches(':').split_whitespace().next()?.parse().ok())
        .unwrap()
}

pub fn mebibytes(pid: u32, file: &str, name: &str) -> f64 {
    field(pid, file, name) as f64 / 1024.0
}
