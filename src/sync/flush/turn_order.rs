//! Which clients a flush has work for, and in what order.

use crate::Slot;
use crate::geometry::Point;
use crate::kernel::{self, prefetch_all};
use crate::sight::Sight;
use crate::sync::state::{Clients, ViewChange};

/// About so many clients share a cell.
const PER_CELL: usize = 2;
const ROWS: usize = 4;

/// A client that is to be served.
#[derive(Clone, Copy, Default)]
pub struct Ticket {
    pub place: u32,
    pub watcher: Slot,
}

/// Returns the places of the paused clients that have news, and the clients to serve.
///
/// A client near which nothing has happened is in neither list.
pub fn choose<const D: usize>(clients: &mut Clients, sight: Sight<D>, announced: &[Slot]) -> (Vec<u32>, Vec<Ticket>) {
    // With little news, it is quicker to ask who sees each piece than to go over every view.
    let is_busy = 2 * announced.len() >= clients.list().len();
    for &target in announced.iter().filter(|_| !is_busy) {
        sight.watchers(target).iter().chain([target]).for_each(|watcher| _ = clients.note(watcher, ViewChange::News));
    }
    let (mut paused, mut served) = (Vec::new(), Vec::with_capacity(clients.list().len()));
    for place in 0..clients.list().len() as u32 {
        let client = &clients.list()[place as usize];
        let progress = client.progress;
        let has_news = is_busy || progress.is_owed || progress.is_regrouped || client.view_change != ViewChange::None;
        if client.is_paused {
            paused.extend((has_news || progress.is_in_step).then_some(place));
        } else if has_news || !progress.is_in_step {
            served.push((Ticket { place, watcher: client.watcher() }, *sight.position(client.watcher())));
        }
    }
    (paused, by_cell(&served))
}

/// Sorts clients by the cells of a grid that just holds them. Neighbours see the same entities, and find them cached.
fn by_cell<const D: usize>(clients: &[(Ticket, Point<D>)]) -> Vec<Ticket> {
    let side = (clients.len() / PER_CELL).isqrt().max(1);
    let line_of = |axis: usize| {
        let coordinates = clients.iter().map(|(_, position)| position[axis]);
        let (least, most) = coordinates.fold((f64::MAX, f64::MIN), |(least, most), at| (least.min(at), most.max(at)));
        let scale = side as f64 / (most - least);
        move |position: &Point<D>| (((position[axis] - least) * scale) as usize).min(side - 1)
    };
    let (column_of, row_of) = (line_of(0), line_of(1));
    // Bands of several rows are walked across, so that the next client is near whichever way it lies.
    let cell_of =
        |position| row_of(position) / ROWS * ROWS * side + column_of(position) * ROWS + row_of(position) % ROWS;
    let cells: Vec<_> = clients.iter().map(|(_, position)| cell_of(position)).collect();
    let mut starts = vec![0; side * (side + ROWS) + 1];
    cells.iter().for_each(|&cell| starts[cell + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let mut order = vec![Ticket::default(); clients.len()];
    for (&(ticket, _), cell) in clients.iter().zip(cells) {
        order[starts[cell]] = ticket;
        starts[cell] += 1;
    }
    order
}

/// Starts what the next turns will read on its way into the cache. Each stage follows one more pointer than the last.
pub fn prefetch<const D: usize>(clients: &Clients, sight: Sight<D>, tickets: &[Ticket]) {
    if let [.., later, _, next, _] = *tickets {
        kernel::prefetch_ends(&clients.list()[later.place as usize]);
        kernel::prefetch(sight.view(later.watcher));
        kernel::prefetch(sight.position(later.watcher));
        let view = &clients.list()[next.place as usize].view;
        prefetch_all(view.words());
        prefetch_all(view.debts());
        prefetch_all(sight.view(next.watcher).as_packed().unwrap_or_default());
    }
}
