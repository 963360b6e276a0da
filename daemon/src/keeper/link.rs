//! The keeper's side of its link to whichever daemon is running.

use std::io::{self, BufRead, BufReader, Write};
use std::sync::mpsc::Sender;

use shellkeep_link::hello::json_line;

use super::inbox::Message;
use super::{Event, RunFolder};
use crate::sys::{KeeperListener, Writer};

pub(super) struct Link(pub Writer);

impl Link {
    /// Sends an event, and ignores a failure: if the daemon has gone, the run goes on without it.
    pub fn send(&mut self, event: &Event) {
        let _ = json_line(event).and_then(|line| self.0.write_all(&line)).and_then(|()| self.0.flush());
    }
}

pub(super) fn forward_orders(orders: impl BufRead, inbox: &Sender<Message>) {
    for line in orders.split(b'\n').map_while(Result::ok) {
        if let Ok(order) = serde_json::from_slice(&line) {
            let _ = inbox.send(Message::Order(order));
        }
    }
}

/// Serves later daemons, one at a time.
pub(super) fn listen(folder: &RunFolder, inbox: Sender<Message>) -> io::Result<()> {
    let listener = KeeperListener::bind(&folder.socket())?;
    let serve = move || {
        while let Ok((reader, writer)) = listener.accept() {
            let _ = inbox.send(Message::Adopted(writer));
            forward_orders(BufReader::new(reader), &inbox);
        }
    };
    std::thread::Builder::new().spawn(serve).map(drop)
}
