//! Draws the children of a `weighted` state, with chances in proportion to their positive scores.

use crate::base::random::Random;
use crate::tree::asset::StateId;

type Scored = (StateId, f64);

/// Returns the scores divided by the highest, so that their sum cannot overflow.
fn shares(children: &[Scored]) -> impl Iterator<Item = f64> + Clone {
    let highest = children.iter().map(|child| child.1).fold(0.0, f64::max);
    children.iter().map(move |child| child.1 / highest)
}

/// Returns the index of one child.
pub fn draw(children: &[Scored], random: &mut Random) -> usize {
    let mut shares = shares(children);
    let mut left = random.unit() * shares.clone().sum::<f64>();
    let is_drawn = |share| {
        left -= share;
        left < 0.0
    };
    shares.position(is_drawn).unwrap_or(children.len() - 1)
}

/// Reused memory for drawing without replacement, in logarithmic time for each draw.
#[derive(Default)]
pub struct SumTree {
    /// Node `i` is the sum of the nodes `2 * i` and `2 * i + 1`. The second half holds the shares.
    sums: Vec<f64>,
    children: Vec<Scored>,
}

impl SumTree {
    /// Puts the children in the order in which repeated draws take them.
    pub fn shuffle(&mut self, order: &mut [Scored], random: &mut Random) {
        let (Self { sums, children }, count) = (self, order.len());
        order.clone_into(children);
        sums.clear();
        sums.resize(count, 0.0);
        // A share that has rounded to zero must still be drawn in the end.
        sums.extend(shares(children).map(|share| share.max(f64::MIN_POSITIVE)));
        (1..count).rev().for_each(|node| sums[node] = sums[2 * node] + sums[2 * node + 1]);
        for drawn in order {
            let (mut node, mut left) = (1, random.unit() * sums[1]);
            while node < count {
                node *= 2;
                if left >= sums[node] && sums[node + 1] > 0.0 {
                    left -= sums[node];
                    node += 1;
                }
            }
            (*drawn, sums[node]) = (children[node - count], 0.0);
            while node > 1 {
                node /= 2;
                sums[node] = sums[2 * node] + sums[2 * node + 1];
            }
        }
    }
}
