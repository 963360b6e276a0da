//! The state folder is on a small disk of its own, which fills up.

use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::{Client, SHELLKEEP, SHIM, Scratch, eventually, run};

struct Disk {
    scratch: Scratch,
    /// Keeps the namespace in which the disk is mounted.
    holder: Child,
}

impl Disk {
    fn new(options: &str) -> Self {
        let scratch = Scratch::new();
        let mount = format!("mkdir ../state && mount -t tmpfs -o {options} none ../state && echo $$ >held && exec cat");
        let holder =
            scratch.command("unshare").args(["-rm", "sh", "-c", &mount]).stdin(Stdio::piped()).spawn().unwrap();
        scratch.pid_in("held");
        Self { scratch, holder }
    }

    fn command(&self, program: &str) -> Command {
        let mut command = self.scratch.command("nsenter");
        command.args(["--preserve-credentials", "-U", "-m", "-w", "-t", &self.holder.id().to_string(), program]);
        command
    }

    fn connect(&self) -> Client {
        Client::connect(self.command(SHIM).args(["--deny", "sudo"]))
    }

    fn bash(&self, script: &str) -> String {
        run(self.command("bash").args(["-c", &format!("shellkeep() {{ {SHELLKEEP} \"$@\"; }}; {script}")]), b"").stdout
    }

    fn fill(&self) {
        self.bash("cat /dev/zero >>../state/filler");
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.bash("shellkeep status --json")).unwrap()
    }

    fn is_full(&self) -> String {
        format!("the disk that holds {} is full", self.scratch.state.display())
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        self.bash("shellkeep stop --all");
        let _ = self.holder.wait();
    }
}

#[test]
#[ignore = "needs user namespaces, for a small disk"]
fn the_disk_is_named_and_not_the_size_limit() {
    let disk = Disk::new("size=4m");
    let mut client = disk.connect();
    let before = client.run("echo before");
    disk.fill();
    let full = client.run("seq 1000000; echo 'error: last'; exit 3");
    full.has("COMMAND_FAILED (exit 3)").has("error: last").has(&disk.is_full()).has("met a full disk").lacks("limit");
    assert!(disk.status()["problems"].to_string().contains(&disk.is_full()));
    assert!(disk.bash("shellkeep doctor").contains(&disk.is_full()));
    client.output(&before, json!({})).has("before\n");
    client.run("rm ../state/filler").ok();
    eventually("the runs to be stored", || disk.status()["stored"] == 3);
    client.output(&full, json!({"startLine": -1})).has("error: last\n[the disk was full while it ran");
}

#[test]
#[ignore = "needs user namespaces, for a small disk"]
fn the_reserve_keeps_answered_runs_though_every_free_byte_is_taken_again() {
    let disk = Disk::new("size=4m");
    let (mut client, mut replies) = (disk.connect(), Vec::new());
    for number in 0..30 {
        disk.fill();
        replies.push(client.run(&format!("echo deployed {number}; exit 3")));
        client.run("sudo x").error();
    }
    disk.bash("shellkeep stop; rm ../state/filler");
    for (number, reply) in replies.iter().enumerate() {
        let read = client.output(reply, json!({"startLine": 1}));
        assert_eq!((read.ok(), read.ending()), (&*format!("deployed {number}\n"), ("failed", Some(3))));
    }
    assert_eq!(disk.status()["stored"], 60);
}

#[test]
#[ignore = "needs user namespaces, for a small disk"]
fn a_run_that_fills_the_disk_waits_in_its_folder_through_a_restart() {
    let disk = Disk::new("size=4m");
    let mut client = disk.connect();
    let flood = client.run("head -c 6000000 /dev/urandom | base64; exit 3");
    eventually("the problem", || disk.status()["problems"].to_string().contains("cannot be written"));
    disk.bash("shellkeep stop");
    let read = client.output(&flood, json!({"endLine": 1}));
    assert_eq!(read.has("the disk was full while it ran").ending(), ("failed", Some(3)));
    assert_eq!(disk.bash(&format!("shellkeep history --delete {}", flood.id())), "Deleted 1 run.\n");
    eventually("room", || !disk.status()["problems"].to_string().contains(&disk.is_full()));
}

#[test]
#[ignore = "needs user namespaces, for a small disk"]
fn a_daemon_starts_and_frees_the_disk_with_a_reserve_or_without() {
    for before in
        ["", "shellkeep run true; shellkeep stop", "shellkeep run true; shellkeep stop; rm ../state/{*-*,res*}"]
    {
        let disk = Disk::new("size=4m");
        disk.bash(before);
        disk.fill();
        let mut client = disk.connect();
        let freed = client.run("rm ../state/filler; echo freed");
        freed.has("freed\n").ok();
        let stored = if before.is_empty() { 1 } else { 2 };
        eventually("the store", || disk.status()["stored"] == stored);
        eventually("no word of the disk", || !disk.status()["problems"].to_string().contains(&disk.is_full()));
        assert_eq!(client.output(&freed, json!({})).ok(), "freed\n");
    }
}

#[test]
#[ignore = "needs user namespaces, for a small disk"]
fn a_command_runs_where_not_even_its_folder_can_be_made() {
    let disk = Disk::new("size=4m,nr_inodes=60");
    let mut client = disk.connect();
    let fill = "mkdir -p ../state/many; for n in $(seq 99); do : >../state/many/$RANDOM$n; done";
    for _ in 0..3 {
        client.run(fill).has("No space left").has("COMMAND_FAILED");
    }
    client.run("rm -r ../state/many; echo freed").has("freed\n").ok();
    eventually("the runs to be stored", || disk.status()["stored"] == 4);
}
