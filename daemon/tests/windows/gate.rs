//! A pipe at which a command waits, so that a test knows when it has started and when it has gone.

use std::sync::mpsc::{self, Receiver};

use shellkeep::sys::{KeeperListener, Writer};

use crate::home::{Home, PATIENCE};

pub struct Gate {
    /// cmd text that waits for a line.
    pub wait: String,
    arrival: Receiver<Writer>,
    departure: Receiver<()>,
}

impl Gate {
    pub fn new(home: &Home) -> Self {
        let name = shellkeep_link::sys::endpoint(&home.work, "gate");
        let listener = KeeperListener::bind(&name).unwrap();
        let ((arrived, arrival), (departed, departure)) = (mpsc::channel(), mpsc::channel());
        std::thread::spawn(move || {
            let (mut reader, writer) = listener.accept().unwrap();
            let _ = arrived.send(writer);
            let _ = reader.read(&mut [0]);
            let _ = departed.send(());
        });
        Self { wait: format!("set /p line=<{}", name.display()), arrival, departure }
    }

    /// Writing a line to the result lets the command go on.
    pub fn reached(&self) -> Writer {
        self.arrival.recv_timeout(PATIENCE).expect("no command came to the gate")
    }

    pub fn assert_left(&self) {
        self.departure.recv_timeout(PATIENCE).expect("a process is still waiting at the gate");
    }
}
