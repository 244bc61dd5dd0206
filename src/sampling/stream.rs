//! Seeded random numbers. Only ChaCha's raw words come from a library, so a seed survives upgrades.

use rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use std::f64::consts::TAU;

#[derive(Debug)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// Streams of one seed and different purposes are independent.
    pub fn new(seed: u64, purpose: &str) -> Self {
        let mut key = [0; 32];
        let bytes = seed.to_le_bytes().into_iter().chain(purpose.bytes());
        key.iter_mut().zip(bytes).for_each(|(slot, byte)| *slot = byte);
        Self(ChaCha8Rng::from_seed(key))
    }

    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform on (0, 1), ends excluded.
    pub fn uniform(&mut self) -> f64 {
        ((self.word() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// Uniform on (−1, 1).
    pub fn signed(&mut self) -> f64 {
        2.0 * self.uniform() - 1.0
    }

    /// The numbers below `count`, in a random order.
    pub fn shuffled(&mut self, count: usize) -> Vec<usize> {
        crate::vector::ranking(&(0..count).map(|_| self.uniform()).collect::<Vec<_>>())
    }

    /// A standard normal, by Box–Muller, from exactly two words.
    pub fn normal(&mut self) -> f64 {
        libm::sqrt(-2.0 * libm::log(self.uniform())) * libm::cos(TAU * self.uniform())
    }
}
