//! The peers' sides of the benchmarks. Each runs its whole frame here, compiled in and inlined.

mod agent;
mod soldier;
mod with_bonsai;
mod with_statig;
