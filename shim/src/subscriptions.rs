//! The client's open `subscriptions/listen` requests. Each new daemon is sent them again, and the client notices nothing.

use serde_json::Value;

use crate::envelope::Envelope;

const LISTEN: &str = "subscriptions/listen";
const ACKNOWLEDGED: &str = "notifications/subscriptions/acknowledged";

#[derive(Default)]
pub struct Subscriptions {
    /// The id and the line of each.
    open: Vec<(Value, Vec<u8>)>,
    /// How many of them the client has yet to see acknowledged.
    unacknowledged: usize,
}

impl Subscriptions {
    /// Takes note of a line from the client, and says whether it opens a subscription.
    pub fn note_sent(&mut self, envelopes: &[Envelope], line: &[u8]) -> bool {
        self.open.retain(|(id, _)| !envelopes.iter().any(|envelope| envelope.cancelled() == Some(id)));
        let [Envelope { id: Some(id), method: Some(method), .. }] = envelopes else { return false };
        if method == LISTEN {
            self.open.push((id.clone(), line.to_vec()));
            self.unacknowledged += 1;
        }
        method == LISTEN
    }

    /// Takes note of a line from the daemon, and says whether the client has had it from an earlier one.
    pub fn note_received(&mut self, envelopes: &[Envelope]) -> bool {
        let [envelope] = envelopes else { return false };
        let before = self.open.len();
        self.open.retain(|(id, _)| envelope.method.is_some() || envelope.id.as_ref() != Some(id));
        let is_acknowledgement = envelope.method.as_deref() == Some(ACKNOWLEDGED);
        let is_repeat = is_acknowledgement && self.unacknowledged == 0;
        // A subscription is answered only to refuse it.
        if is_acknowledgement || self.open.len() < before {
            self.unacknowledged = self.unacknowledged.saturating_sub(1);
        }
        is_repeat
    }

    pub fn lines(&self) -> Vec<u8> {
        self.open.iter().flat_map(|(_, line)| line).copied().collect()
    }
}
