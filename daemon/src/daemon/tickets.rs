//! Tickets that let a browser into the page. One passes through process arguments and browser history, so it works
//! once, and not for long.

use std::collections::VecDeque;

use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use subtle::ConstantTimeEq;
use uuid::Uuid;

const LIFE: TimeDelta = TimeDelta::minutes(5);
const MOST: usize = 32;

/// With the time at which each was issued, by a clock that goes on while the machine sleeps.
#[derive(Default)]
pub struct Tickets(Mutex<VecDeque<(String, DateTime<Utc>)>>);

impl Tickets {
    pub fn issue(&self) -> String {
        let (ticket, mut open) = (random_secret(), self.0.lock());
        open.push_front((ticket.clone(), Utc::now()));
        open.truncate(MOST);
        ticket
    }

    pub fn redeem(&self, given: &str) -> bool {
        let mut open = self.0.lock();
        let found = open.iter().position(|(ticket, _)| ticket.as_bytes().ct_eq(given.as_bytes()).into());
        found.and_then(|index| open.remove(index)).is_some_and(|(_, issued)| Utc::now() - issued < LIFE)
    }
}

/// 244 bits from the system's generator, in hex.
pub fn random_secret() -> String {
    format!("{}{}", Uuid::new_v4().simple(), Uuid::new_v4().simple())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ticket_expires() {
        let tickets = Tickets::default();
        let (old, new) = (tickets.issue(), tickets.issue());
        tickets.0.lock()[1].1 -= LIFE;
        assert_eq!((tickets.redeem(&old), tickets.redeem(&new)), (false, true));
    }
}
