//! Which requests are owed an answer, by either side, and which answers belong together in a batch.

use serde_json::Value;

#[derive(Default)]
pub(super) struct Ledger {
    owed: Vec<Value>,
    /// Those of `owed` that are subscriptions, and so last as long as the connection.
    subscriptions: Vec<Value>,
    batches: Vec<Batch>,
    /// Our own requests, which the client owes.
    asked: Vec<Value>,
}

struct Batch {
    owed: Vec<Value>,
    answers: Vec<Vec<u8>>,
}

impl Ledger {
    pub fn owed(&self) -> usize {
        self.owed.len()
    }

    pub fn is_owed(&self, id: &Value) -> bool {
        self.owed.contains(id)
    }

    /// Whether any answer is still to come.
    pub fn is_settled(&self) -> bool {
        self.owed.len() == self.subscriptions.len()
    }

    pub fn owe(&mut self, id: Value, is_subscription: bool) {
        self.subscriptions.extend(is_subscription.then(|| id.clone()));
        self.owed.push(id);
    }

    pub fn ask(&mut self, id: Value) {
        self.asked.push(id);
    }

    /// Whether the client owed an answer under this id. It then no longer does.
    pub fn take_answer(&mut self, id: &Value) -> bool {
        self.asked.iter().position(|asked| asked == id).map(|index| self.asked.remove(index)).is_some()
    }

    /// Holds back the answers to `owed` until all are there. Returns the line to send if none is awaited.
    pub fn open_batch(&mut self, owed: Vec<Value>, answers: Vec<Vec<u8>>) -> Option<Vec<u8>> {
        self.batches.push(Batch { owed, answers });
        self.close_if_whole(self.batches.len() - 1)
    }

    /// Settles a request with its answer, or with none if it was cancelled. Returns the line to send, if any.
    pub fn settle(&mut self, id: &Value, answer: Option<Vec<u8>>) -> Option<Vec<u8>> {
        self.owed.retain(|owed| owed != id);
        self.subscriptions.retain(|owed| owed != id);
        let Some(index) = self.batches.iter().position(|batch| batch.owed.contains(id)) else { return answer };
        self.batches[index].owed.retain(|owed| owed != id);
        self.batches[index].answers.extend(answer);
        self.close_if_whole(index)
    }

    fn close_if_whole(&mut self, index: usize) -> Option<Vec<u8>> {
        let batch = self.batches[index].owed.is_empty().then(|| self.batches.remove(index))?;
        let answers: Vec<_> = batch.answers.iter().map(|line| line.trim_ascii_end()).collect();
        (!answers.is_empty()).then(|| [b"[", &answers.join(&b","[..])[..], b"]\n"].concat())
    }
}
