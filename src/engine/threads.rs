//! Helpers on native threads.

use super::team::{Crew, Helper, Pending};
use std::sync::mpsc::{Receiver, Sender, channel};

type Link = (Sender<Vec<u8>>, Receiver<Option<Vec<f64>>>);

/// The threads end when this is dropped.
pub struct Threads(Vec<Link>);

impl Threads {
    pub fn new(count: usize) -> Self {
        let start = |_| {
            let ((ask, messages), (reply, answers)) = (channel::<Vec<u8>>(), channel());
            std::thread::spawn(move || {
                let mut helper = Helper::default();
                messages.iter().try_for_each(|message| reply.send(helper.answer(&message)))
            });
            (ask, answers)
        };
        Self((0..count).map(start).collect())
    }
}

impl Crew for Threads {
    fn muster(&self) -> Pending<'_, usize> {
        Box::pin(async { self.0.len() })
    }

    fn send(&self, helper: usize, message: Vec<u8>) -> Pending<'_, Option<Vec<f64>>> {
        let (ask, answers) = &self.0[helper];
        let sent = ask.send(message).ok();
        Box::pin(async move { sent.and_then(|()| answers.recv().ok()?) })
    }
}
