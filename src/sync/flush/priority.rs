//! Ranks the lots of a list by priority, distance and wait, and chooses those that fit.

/// The weight of the most important entity, where the least important has 1. A rank is a weight times a wait,
/// so this is also about how many times longer the least important waits.
const GREATEST_WEIGHT: f64 = 4.0;

/// What a lot takes, and why it should go.
#[derive(Clone, Copy)]
pub struct Bid {
    pub bytes: usize,
    pub waited: u16,
    pub priority: i64,
    pub distance2: f64,
}

impl Bid {
    /// Adds a message to the lot, which is as urgent as its most urgent part.
    pub fn join(&mut self, other: Self) {
        (self.bytes, self.waited) = (self.bytes + other.bytes, self.waited.max(other.waited));
        (self.priority, self.distance2) = (self.priority.max(other.priority), self.distance2.min(other.distance2));
    }
}

/// A bid's place in the order of sending.
#[derive(Clone, Copy)]
pub struct Rank {
    /// The bits of a positive float, which compare as it does. The highest goes first.
    pub score: u64,
    pub bid: u32,
    bytes: u32,
}

/// Gives each bid a rank, in the same order.
pub fn rank(bids: &[Bid], ranks: &mut Vec<Rank>) {
    let mut priorities = Vec::new();
    if bids.windows(2).any(|pair| pair[0].priority != pair[1].priority) {
        priorities.extend(bids.iter().map(|bid| bid.priority));
        priorities.sort_unstable();
        priorities.dedup();
    }
    // Each priority has its own stretch of the weights, and distance decides within it.
    let (stretch, typical) = ((GREATEST_WEIGHT - 1.0) / priorities.len().max(1) as f64, typical_distance2(bids));
    ranks.clear();
    ranks.extend(bids.iter().zip(0..).map(|(bid, number)| {
        let level = priorities.partition_point(|&priority| priority < bid.priority) as f64;
        let nearness = 0.999 * typical / (typical + bid.distance2);
        let score = (1.0 + stretch * (level + nearness)) * (1.0 + f64::from(bid.waited));
        Rank { score: score.to_bits(), bid: number, bytes: bid.bytes.try_into().unwrap_or(u32::MAX) }
    }));
}

/// About the geometric mean, which one entity from across the world cannot upset: a float's bits are its logarithm.
fn typical_distance2(bids: &[Bid]) -> f64 {
    let logarithms = bids.iter().map(|bid| bid.distance2.to_bits() >> 32);
    let (sum, count) = logarithms.fold((0, 0), |(sum, count), bits| (sum + bits, count + u64::from(bits != 0)));
    sum.checked_div(count).map_or(1.0, |mean| f64::from_bits(mean << 32))
}

/// Moves to the front the highest ranks that fit in `room` bytes, and at least one. Returns how many they are.
pub fn choose(ranks: &mut [Rank], mut room: usize) -> usize {
    let bytes_of = |ranks: &[Rank]| ranks.iter().map(|rank| rank.bytes as usize).sum::<usize>();
    // All before `chosen` go, and none from `end` on. Each round halves the rest, or lands near the answer.
    let (mut chosen, mut end) = (0, ranks.len());
    let mut bytes = bytes_of(ranks);
    for round in 0.. {
        let open = &mut ranks[chosen..end];
        if bytes <= room || open.len() <= 1 {
            return (if bytes <= room { end } else { chosen }).max(1).min(ranks.len());
        }
        let guess = if round < 4 { (open.len() as f64 * room as f64 / bytes as f64) as usize } else { open.len() / 2 };
        let count = guess.clamp(1, open.len() - 1);
        open.select_nth_unstable_by_key(count, |rank| std::cmp::Reverse(rank.score));
        let front_bytes = bytes_of(&open[..count]);
        if front_bytes > room {
            (end, bytes) = (chosen + count, front_bytes);
        } else if front_bytes + open[count].bytes as usize > room {
            return chosen + count;
        } else {
            (chosen, room, bytes) = (chosen + count, room - front_bytes, bytes - front_bytes);
        }
    }
    unreachable!("each round leaves fewer ranks open")
}
